"""Whole training jobs: from data sets to a model file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets import Sample
from retina_filters.files.read import read_image
from retina_filters.models.archive import MODEL_NAME
from retina_filters.models.network import NetworkModel
from retina_filters.photograph.fingerprint import fingerprint
from retina_filters.scoring.anatomy import ANATOMY_SCORERS, mean_scores
from retina_filters.scoring.pixels import evaluate
from retina_filters.scoring.pool import Pool
from retina_filters.segmentation.segment import segment
from retina_filters.training.export import export, starting_weights, with_8_bits
from retina_filters.training.fit import CHECKPOINT_NAME, Row, fit
from retina_filters.training.recipe import Recipe
from retina_filters.training.sources import TrainingData


def train(
    sets: Sequence[Sequence[Sample]],
    recipe: Recipe,
    folder: Path,
    *,
    parent: NetworkModel | None = None,
    validation: Sequence[Sample] = (),
    report: Callable[[Row], None] = lambda _: None,
) -> NetworkModel:
    """Train or resume in `folder`, and save the model there.

    Each set has an equal share. `parent` gives the first weights, and labels what has no label.
    """

    def validate(weights: list[Array]) -> Row:
        if not validation:
            return {}
        model, pool = export(weights, recipe, {}), Pool()
        if scorer := ANATOMY_SCORERS.get(model.task):
            means = mean_scores(scorer(model, sample, 1) for sample in validation)
            return {f"validation_{name}": value for name, value in means.items()}
        for sample in validation:
            img, label, inside = sample.read()
            pool.add(evaluate(segment(img, model=model, threads=1).mask, label, fov=inside))
        return {"validation_f1": pool.pooled.f1}

    if (folder / MODEL_NAME).exists() and not (folder / CHECKPOINT_NAME).exists():
        raise ValueError(f"{folder} already holds a model from another run; use a new folder")
    data = TrainingData(sets, teacher=parent)
    seen = dict(parent.training_images) if parent else {}
    seen |= {fingerprint(as_photograph(read_image(one.image))): one.name for one in data.samples}
    start = starting_weights(parent, recipe.preparation) if parent else None
    weights = fit(data, recipe, folder, start_from=start, validate=validate, report=report)
    model = with_8_bits(export(weights, recipe, seen), recipe, data.samples)
    model.save(folder / MODEL_NAME)
    return model
