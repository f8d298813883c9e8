"""Scores the landmarks, or the arteries and veins, of one photograph against its labels."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from retina_filters.anatomy.arteries import VesselClasses, classify
from retina_filters.anatomy.landmarks import locate
from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.base.parallel import Progress, work_through
from retina_filters.datasets.anatomy import read_classes, read_landmarks
from retina_filters.datasets.sample import Sample
from retina_filters.files.tables import Cell, write_table
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK, NetworkModel
from retina_filters.photograph.field import field_of
from retina_filters.scoring.intervals import intervals
from retina_filters.scoring.pixels import evaluate, ratio
from retina_filters.scoring.pool import Means
from retina_filters.scoring.study import ScoringError
from retina_filters.segmentation.segment import Segmentation, segment
from retina_filters.vessels.graph import trace
from retina_filters.vessels.statistics import divide_or_nan

AnatomyScores: TypeAlias = dict[str, float]


def score_landmarks(model: NetworkModel, sample: Sample, threads: int) -> AnatomyScores:
    """Errors are in the photograph's pixels. A score whose label is absent is left out."""
    img, label = read_landmarks(sample)
    found = locate(img, model=model, threads=threads)
    scores = {}
    for name, point, truth in (
        ("disc", found.disc_center, label.disc_center),
        ("fovea", found.fovea, label.fovea),
    ):
        if truth:
            scores[f"{name}_found"] = float(point is not None)
            scores[f"{name}_error_px"] = math.dist(point, truth) if point else math.nan
    if label.disc_diameter_px:
        scores["disc_diameter_error"] = abs(
            (found.disc_diameter_px or math.nan) / label.disc_diameter_px - 1
        )
    if label.disc is not None:
        scores["disc_dice"] = (
            0 if found.disc is None else evaluate(found.disc, label.disc, fov=None).f1
        )
    if label.disc_center and label.fovea:
        side = "right" if label.fovea[1] < label.disc_center[1] else "left"
        scores["side_right"] = float(found.side == side)
    return scores


def classes_by(
    model: NetworkModel, img: Array, name: str, threads: int
) -> tuple[VesselClasses, Segmentation]:
    """Class the shipped network's vessels, even in a photograph that `examine` would reject."""
    found, photo = segment(img, threads=threads), as_photograph(img)
    field = field_of(found.fov.mask, photo, found.mask)
    graph = trace(found.mask, field, None, threads)
    classes = classify(model, photo, field, found.mask, graph, threads)
    if classes.reason:
        raise ValueError(f"{name} gets no classes: {classes.reason}")
    return classes, found


def score_arteries(model: NetworkModel, sample: Sample, threads: int) -> AnatomyScores:
    """On our own mask. Accuracy counts the pixels that both we and the label class."""
    img, label, _ = read_classes(sample)
    classes, _ = classes_by(model, img, sample.name, threads)
    right = np.count_nonzero((classes.artery & label.artery) | (classes.vein & label.vein))
    wrong = np.count_nonzero((classes.artery & label.vein) | (classes.vein & label.artery))
    labelled = np.count_nonzero(label.artery | label.vein)
    return {
        "accuracy": ratio(int(right), int(right + wrong)),
        "classed": float((right + wrong) / labelled),
    }


ANATOMY_SCORERS = {LANDMARK_TASK: score_landmarks, ARTERY_TASK: score_arteries}


def mean_scores(rows: Iterable[AnatomyScores]) -> AnatomyScores:
    means = Means()
    for row in rows:
        means.add(row)
    return means.result()


def study_anatomy(
    model: NetworkModel, samples: Sequence[Sample], folder: Path, threads: int, progress: Progress
) -> list[dict[str, Cell]]:
    """Writes scores.csv, and summary.csv, whose rows it returns: means with their intervals."""
    scorer, rows = ANATOMY_SCORERS[model.task], []
    outcomes = work_through(samples, lambda sample, cores: scorer(model, sample, cores), threads)
    for outcome in progress(outcomes, len(samples)):
        if outcome.result is None:
            raise ScoringError(outcome.reason)
        rows.append(outcome.result)
    names = list(mean_scores(rows))
    table = np.array([[row.get(name, math.nan) for name in names] for row in rows])

    def means(drawn: Array) -> AnatomyScores:
        counts = np.isfinite(drawn).sum(axis=0)
        return dict(
            zip(names, divide_or_nan(np.nansum(drawn, axis=0), counts).tolist(), strict=True)
        )

    bounds = intervals(means, table, [one.columns.get("patient") or one for one in samples])
    summary: list[dict[str, Cell]] = [
        {
            "score": name,
            "images": int(np.isfinite(values).sum()),
            "mean": means(table)[name],
            "low": bounds.get(f"{name}_low"),
            "high": bounds.get(f"{name}_high"),
        }
        for name, values in zip(names, table.T, strict=True)
    ]
    write_table(
        folder / "scores.csv",
        [{"file": one.name, **row} for one, row in zip(samples, rows, strict=True)],
    )
    write_table(folder / "summary.csv", summary)
    return summary
