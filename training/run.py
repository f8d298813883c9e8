"""Whole training jobs: from data sets to a model file."""

from collections.abc import Callable, Sequence
from pathlib import Path

import keras

from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets import Sample
from retina_filters.models.archive import MODEL_NAME
from retina_filters.models.inference import probability_map
from retina_filters.models.network import NetworkModel
from retina_filters.scoring.pixels import evaluate
from retina_filters.scoring.pool import Pool
from retina_filters.training.export import export, keras_weights
from retina_filters.training.fit import CHECKPOINT_NAME, Row, fit
from retina_filters.training.recipe import Recipe


def train(
    sets: Sequence[Sequence[Sample]],
    recipe: Recipe,
    folder: Path,
    *,
    parent: NetworkModel | None = None,
    validation: Sequence[Sample] = (),
    report: Callable[[Row], None] = lambda _: None,
) -> NetworkModel:
    """Train or resume in `folder`, and save the model there. Each set has an equal share."""

    def validate(network: keras.Model) -> Row:
        pool = Pool()
        for sample in validation:
            img, label, mask = sample.read()
            photo = as_photograph(img)
            probability = probability_map(
                network, recipe.preparation, recipe.stride, photo, mask, 1
            )
            pool.add(evaluate(probability, label, fov=mask, threshold=recipe.threshold))
        return {"validation_f1": pool.pooled.f1} if validation else {}

    if (folder / MODEL_NAME).exists() and not (folder / CHECKPOINT_NAME).exists():
        raise ValueError(f"{folder} already holds a model from another run; use a new folder")
    weights = keras_weights(parent) if parent else None
    network = fit(sets, recipe, folder, start_from=weights, validate=validate, report=report)
    model = export(network, recipe, [sample for samples in sets for sample in samples], parent)
    model.save(folder / MODEL_NAME)
    return model
