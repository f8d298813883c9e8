"""Fits the second paper's support vector machine. Needs scikit-learn, but not Keras."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from retina_filters.base.arrays import Array, FloatImage
from retina_filters.base.image_rule import as_photograph
from retina_filters.base.threads import thread_count
from retina_filters.datasets import Sample
from retina_filters.models.svm import REACH, SvmModel, features
from retina_filters.photograph.fingerprint import fingerprint

PIXELS_PER_IMAGE = 1000
MAX_TRAINING_PIXELS = 50_000  # fitting time grows with the square of this
C, SIGMA = 0.1, 3
# Unweighted, the margin sits where vessels' rarity puts it, and finds under half of them.
VESSEL_WEIGHT = 6
TABLE_SIDE = 161


def train_svm(samples: Sequence[Sample], seed: int = 0) -> SvmModel:
    rng = np.random.default_rng(seed)
    count = max(1, min(PIXELS_PER_IMAGE, MAX_TRAINING_PIXELS // len(samples)))
    points, labels, seen = [], [], {}
    for sample in samples:
        img, label, mask = sample.read()
        photo = as_photograph(img)
        chosen = rng.choice(np.flatnonzero(mask), count)
        planes = features(photo, mask, thread_count(None))
        points.append(np.column_stack([plane.flat[chosen] for plane in planes]))
        labels.append(label.flat[chosen])
        seen[fingerprint(photo)] = sample.name
    recipe = {"pixels_per_image": count, "C": C, "sigma": SIGMA, "vessel_weight": VESSEL_WEIGHT}
    table = tabulate(fit_svm(np.concatenate(points), np.concatenate(labels)))
    return SvmModel(table, seen, recipe | {"seed": seed})


def fit_svm(points: Array, labels: Array) -> SVC:
    weights = {False: 1, True: VESSEL_WEIGHT}
    return SVC(C=C, gamma=1 / (2 * SIGMA**2), class_weight=weights).fit(points, labels)


def tabulate(machine: SVC) -> FloatImage:
    axis = np.linspace(-REACH, REACH, TABLE_SIDE)
    grid = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1)
    decisions = machine.decision_function(grid.reshape(-1, 2))
    return np.asarray(decisions, np.float32).reshape(TABLE_SIDE, TABLE_SIDE)
