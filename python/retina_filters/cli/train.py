"""`retina-filters train`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retina_filters.checks import one_of
from retina_filters.cli.evaluate import finish_study, score_into
from retina_filters.cli.shared import Data, Output, usage_errors
from retina_filters.datasets import Sample, standard_split
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.sample import check
from retina_filters.datasets.splits import in_split
from retina_filters.methods import resolve
from retina_filters.model_file import MODEL_NAME
from retina_filters.network.model import NetworkModel
from retina_filters.runtime import thread_count
from retina_filters.study import Study, method_predictor

if TYPE_CHECKING:
    from retina_filters.training.recipe import Recipe


def train_command(
    datasets: Annotated[
        list[str],
        typer.Argument(
            help="Standard sets, folders or CSV manifests. Their training splits are used, or "
            "all of a set that has no splits; NAME:SPLIT picks another, such as FIVES:all."
        ),
    ],
    output: Output,
    method: Annotated[str, typer.Option(help="unet or svm.")] = "unet",
    fine_tune: Annotated[
        str | None, typer.Option(help="Start from this model file, or from 'shipped'.")
    ] = None,
    paper: Annotated[
        str | None,
        typer.Option(help="Train and score the paper's network: drive, stare, stare-split or hrf."),
    ] = None,
    clahe_only: Annotated[
        bool, typer.Option("--clahe-only", help="With --paper: the arm without the enhancement.")
    ] = False,
    fold: Annotated[
        int | None, typer.Option(min=1, help="With --paper: only this fold, from 1.")
    ] = None,
    validation: Annotated[
        str | None, typer.Option(help="Data to score at each checkpoint, named as for training.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Batches to train on.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    data: Data = None,
) -> None:
    """Train a network or the SVM. Run the same command again to resume a network."""
    from retina_filters.training.protocols import PROTOCOLS
    from retina_filters.training.recipe import Recipe, fine_tuning

    def adjusted(recipe: Recipe) -> Recipe:
        return replace(recipe, steps=steps or recipe.steps, seed=seed)

    with usage_errors():
        if one_of("--method", method, ["unet", "svm"]) == "svm":
            if fine_tune or paper or clahe_only or fold or validation or steps:
                raise ValueError("--method svm takes only --seed and --data")
            _train_svm(
                [one for source in datasets for one in _training_samples(source, data)],
                output,
                seed,
            )
            return
        if paper is None:
            if clahe_only or fold:
                raise ValueError("--clahe-only and --fold go with --paper")
            parent = None
            if fine_tune:
                _, parent = resolve("unet", None if fine_tune == "shipped" else fine_tune)
            assert parent is None or isinstance(parent, NetworkModel)
            sets = [_training_samples(source, data) for source in datasets]
            held_out = _training_samples(validation, data, "validation") if validation else []
            if both := {one.image for one in held_out} & {
                one.image for some in sets for one in some
            }:
                raise ValueError(f"{min(both)} is in both the training and the validation data")
            _train(
                sets,
                adjusted(fine_tuning(parent) if parent else Recipe()),
                output,
                parent,
                held_out,
            )
            return

        protocol = PROTOCOLS[one_of("--paper", paper, PROTOCOLS)]
        if len(datasets) > 1 or fine_tune or validation:
            raise ValueError("--paper takes one data set, and neither --fine-tune nor --validation")
        samples = find_samples(datasets[0], data)
        check(samples, thread_count(None))
        folds = dict(enumerate(protocol.folds(samples), start=1))
        if fold and fold not in folds:
            raise ValueError(f"--fold must be from 1 to {len(folds)}; got {fold}")
        study = Study()
        for number in [fold] if fold else folds:
            training, test = folds[number]
            recipe = adjusted(protocol.recipe(len(training), clahe_only=clahe_only))
            model = _train([training], recipe, output / f"fold-{number}")
            score_into(
                study, test, method_predictor("unet", model), "published", output / "errors", None
            )
    finish_study(study, output, f"Protocol {paper}" + (f", fold {fold}" if fold else ""))


def _training_samples(source: str, data: Path | None, preferred: str = "train") -> list[Sample]:
    name, _, split = source.rpartition(":")
    if not name or not split.isalpha():
        name, split = source, ""
    samples = find_samples(name, data)
    splits = {sample.columns.get("split") for sample in samples}
    if not split:
        if {"train", "test"} <= splits:
            standard_split(samples)  # refuses a patient on both sides
        split = preferred if preferred in splits else "train" if any(splits) else "all"
    samples = in_split(samples, split)
    check(samples, thread_count(None))
    return samples


def _train(
    sets: Sequence[Sequence[Sample]],
    recipe: "Recipe",
    folder: Path,
    parent: NetworkModel | None = None,
    validation: Sequence[Sample] = (),
) -> NetworkModel:
    # TensorFlow leaves oneDNN off on CPUs without AVX-512, where it still saves a third.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    with _train_extra():
        from retina_filters.training.run import train

    def report(row: dict[str, float]) -> None:
        minutes_left = row["seconds"] / row["step"] * (recipe.steps - row["step"]) / 60
        scores = [f"{name} {row[name]:.4f}" for name in row if name not in ("step", "seconds")]
        typer.echo(
            f"Step {row['step']}/{recipe.steps}: {', '.join(scores)}; {minutes_left:.0f} min left"
        )

    typer.echo(f"Training on {sum(map(len, sets))} photographs for {recipe.steps} steps")
    model = train(sets, recipe, folder, parent=parent, validation=validation, report=report)
    typer.echo(f"Wrote {folder / MODEL_NAME}")
    return model


def _train_svm(samples: Sequence[Sample], folder: Path, seed: int) -> None:
    if (folder / MODEL_NAME).exists():
        raise ValueError(f"{folder} already holds a model; use a new folder")
    with _train_extra():
        from retina_filters.training.svm import train_svm
    train_svm(samples, seed).save(folder / MODEL_NAME)
    typer.echo(f"Wrote {folder / MODEL_NAME}")


@contextmanager
def _train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ValueError(f"training needs {error.name}: pip install '.[train]'") from error
