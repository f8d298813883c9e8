"""The three jobs of `retina-filters train`. Keras is imported only by those that need it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from retina_filters.base.parallel import Progress, silently
from retina_filters.base.threads import core_count
from retina_filters.datasets.sample import Sample, check
from retina_filters.datasets.training_sets import refuse_overlap
from retina_filters.models.archive import MODEL_NAME
from retina_filters.models.loading import load_as
from retina_filters.models.network import NetworkModel
from retina_filters.scoring.predictors import method_predictor
from retina_filters.scoring.study import Study
from retina_filters.segmentation.segmenter import bind
from retina_filters.training.protocols import Protocol
from retina_filters.training.recipe import Recipe, fine_tuning

Report: TypeAlias = Callable[[str], None]


def network_job(
    sets: Sequence[Sequence[Sample]],
    folder: Path,
    *,
    fine_tune: str | None,
    validation: Sequence[Sample],
    steps: int | None,
    seed: int,
    report: Report,
) -> NetworkModel:
    """`fine_tune` is a model file, or "shipped"."""
    parent = None
    if fine_tune:
        parent, _ = load_as(
            NetworkModel, None if fine_tune == "shipped" else fine_tune, "fine-tuning"
        )
    refuse_overlap([sample for samples in sets for sample in samples], validation)
    recipe = fine_tuning(parent) if parent else Recipe()
    return _train(sets, _adjusted(recipe, steps, seed), folder, report, parent, validation)


def svm_job(samples: Sequence[Sample], folder: Path, seed: int, report: Report) -> None:
    if (folder / MODEL_NAME).exists():
        raise ValueError(f"{folder} already holds a model; use a new folder")
    with _train_extra():
        from retina_filters.training.svm import train_svm
    train_svm(samples, seed).save(folder / MODEL_NAME)
    report(f"Wrote {folder / MODEL_NAME}")


def paper_job(
    protocol: Protocol,
    samples: Sequence[Sample],
    folder: Path,
    *,
    fold: int | None,
    clahe_only: bool,
    steps: int | None,
    seed: int,
    report: Report,
    progress: Progress = silently,
) -> Study:
    """Train on every fold, or on one, and score the photographs that each held out."""
    threads = core_count(None)
    check(samples, threads)
    folds = dict(enumerate(protocol.folds(samples), start=1))
    if fold and fold not in folds:
        raise ValueError(f"--fold must be from 1 to {len(folds)}; got {fold}")
    study = Study()
    for number in [fold] if fold else folds:
        training, test = folds[number]
        recipe = _adjusted(protocol.recipe(len(training), clahe_only=clahe_only), steps, seed)
        model = _train([training], recipe, folder / f"fold-{number}", report)
        predict = method_predictor(bind("unet", model))
        study.score(test, predict, "published", folder / "errors", threads, progress)
    return study


def _adjusted(recipe: Recipe, steps: int | None, seed: int) -> Recipe:
    return replace(recipe, steps=steps or recipe.steps, seed=seed)


def _train(
    sets: Sequence[Sequence[Sample]],
    recipe: Recipe,
    folder: Path,
    report: Report,
    parent: NetworkModel | None = None,
    validation: Sequence[Sample] = (),
) -> NetworkModel:
    # TensorFlow leaves oneDNN off on CPUs without AVX-512, where it still saves a third.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    with _train_extra():
        from retina_filters.training.run import train

    def on_checkpoint(row: dict[str, float]) -> None:
        minutes_left = row["seconds"] / row["step"] * (recipe.steps - row["step"]) / 60
        scores = [f"{name} {row[name]:.4f}" for name in row if name not in ("step", "seconds")]
        report(
            f"Step {row['step']}/{recipe.steps}: {', '.join(scores)}; {minutes_left:.0f} min left"
        )

    report(f"Training on {sum(map(len, sets))} photographs for {recipe.steps} steps")
    model = train(sets, recipe, folder, parent=parent, validation=validation, report=on_checkpoint)
    report(f"Wrote {folder / MODEL_NAME}")
    return model


@contextmanager
def _train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ValueError(f"training needs {error.name}: pip install '.[train]'") from error
