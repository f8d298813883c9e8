"""The three jobs of `retina-filters train`. Keras is imported only by those that need it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TypeAlias

from retina_filters.base.parallel import Progress, silently
from retina_filters.base.threads import core_count
from retina_filters.datasets.matching import pictures_in
from retina_filters.datasets.sample import Sample, check
from retina_filters.datasets.training_sets import refuse_overlap
from retina_filters.files.read import read_image
from retina_filters.models.archive import MODEL_NAME
from retina_filters.models.loading import load_for_task
from retina_filters.models.network import NetworkModel
from retina_filters.models.preparation import PREPARATIONS
from retina_filters.scoring.predictors import method_predictor
from retina_filters.scoring.study import Study
from retina_filters.segmentation.segmenter import bind
from retina_filters.training.protocols import Protocol
from retina_filters.training.recipe import RECIPES, Recipe, fine_tuning

Report: TypeAlias = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    """What the command line changes in a recipe. None keeps the recipe's own value."""

    steps: int | None = None
    learning_rate: float | None = None
    preparation: str | None = None
    bfloat16: bool = False
    seed: int = 0

    def applied_to(self, recipe: Recipe) -> Recipe:
        if self.preparation not in (None, recipe.preparation.kind):
            old, kind = vars(recipe.preparation), PREPARATIONS[self.preparation]
            shared = {one.name: old[one.name] for one in fields(kind) if one.name in old}
            recipe = replace(recipe, preparation=kind(**shared))
        return replace(
            recipe,
            steps=self.steps or recipe.steps,
            learning_rate=self.learning_rate or recipe.learning_rate,
            bfloat16=self.bfloat16,
            seed=self.seed,
        )


def unlabelled_samples(folder: Path) -> list[Sample]:
    samples = [Sample(name, path, None) for name, path in pictures_in(folder).items()]
    if not samples:
        raise ValueError(f"found no photographs in {folder}")
    check(samples, core_count(None), lambda sample: read_image(sample.image))
    return samples


def network_job(
    sets: Sequence[Sequence[Sample]],
    folder: Path,
    *,
    task: str,
    fine_tune: str | None,
    validation: Sequence[Sample],
    options: Options,
    report: Report,
) -> NetworkModel:
    """`fine_tune` is a model file, or "shipped"."""
    parent = None
    if fine_tune:
        parent, _ = load_for_task(task, None if fine_tune == "shipped" else fine_tune)
    samples = [sample for samples in sets for sample in samples]
    is_papers = parent is not None and parent.recipe["architecture"] == "paper"
    if is_papers and (options.preparation or any(one.label is None for one in samples)):
        raise ValueError("the paper's network takes neither --preparation nor --unlabelled")
    refuse_overlap(samples, validation)
    recipe = fine_tuning(parent) if parent else RECIPES[task]
    return _train(sets, options.applied_to(recipe), folder, report, parent, validation)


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
    options: Options,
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
        recipe = options.applied_to(protocol.recipe(len(training), clahe_only=clahe_only))
        model = _train([training], recipe, folder / f"fold-{number}", report)
        predict = method_predictor(bind("unet", model))
        study.score(test, predict, "published", folder / "errors", threads, progress)
    return study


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
    if model.quantised is None and recipe.architecture != "paper":
        report("In 8 bits it gave other masks, so it will run in floats, which is slower")
    report(f"Wrote {folder / MODEL_NAME}")
    return model


@contextmanager
def _train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ValueError(f"training needs {error.name}: pip install '.[train]'") from error
