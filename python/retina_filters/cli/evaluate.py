"""`retina-filters evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from retina_filters.checks import one_of
from retina_filters.cli.shared import (
    SOME_FAILED,
    Clusters,
    Data,
    Dataset,
    Enhancement,
    ModelFile,
    Output,
    Threads,
    choose_method,
    outcomes_with_progress,
    usage_errors,
)
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import Sample, check, read_same_size
from retina_filters.datasets.splits import in_split, require_column
from retina_filters.enhance import vessel_response
from retina_filters.files.read import read_levels, read_mask
from retina_filters.fingerprint import is_among
from retina_filters.image import Image, as_photograph
from retina_filters.methods import METHODS
from retina_filters.model_loading import Model
from retina_filters.runtime import thread_count
from retina_filters.scoring.pixels import as_mask_or_map, binarise
from retina_filters.study import (
    REGIONS,
    ImageResult,
    Predictor,
    Study,
    method_predictor,
    score_sample,
)

SCORABLE = (*METHODS, "response")
HEADINGS = {
    "sensitivity": "Se",
    "specificity": "Sp",
    "precision": "Ppv",
    "f1": "F1",
    "g_mean": "G",
    "mcc": "MCC",
    "accuracy": "Acc",
    "auc": "AUC",
    "cal": "CAL",
    "cl_dice": "clDice",
    "thin_sensitivity": "Se thin",
    "thick_sensitivity": "Se thick",
    "reflex_sensitivity": "Se reflex",
}


def evaluate_command(
    dataset: Dataset,
    output: Output = Path("evaluation"),
    method: Annotated[
        str | None, typer.Option(help=f"Ours: {', '.join(SCORABLE)}. By default unet.")
    ] = None,
    model: ModelFile = None,
    clusters: Clusters = None,
    enhancement: Enhancement = None,
    predictions: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder of any tool's masks or maps."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="train, test or all. By default test, if there is one.")
    ] = None,
    threshold: Annotated[
        str | None, typer.Option(help="For maps: a number, or otsu. By default 0.5, or our own.")
    ] = None,
    fov: Annotated[
        str, typer.Option(help="The region scored: published (else detected), detected or frame.")
    ] = "published",
    group_by: Annotated[str | None, typer.Option(help="A column to give scores by.")] = None,
    overlays: Annotated[bool, typer.Option(help="Write a picture of each image's errors.")] = True,
    data: Data = None,
    threads: Threads = None,
) -> None:
    """Score one of our methods, or another tool's outputs, against labels."""
    with usage_errors():
        one_of("--fov", fov, REGIONS)
        cut = _parse_threshold(threshold)
        samples = find_samples(dataset, data)
        if split is None:
            split = "test" if any(one.columns.get("split") == "test" for one in samples) else "all"
        samples = in_split(samples, split)
        if group_by:
            require_column(samples, group_by.lower())
        cores = thread_count(threads)
        has_settings = model or clusters is not None or enhancement
        if predictions:
            if method or has_settings:
                raise ValueError("give --predictions, or one of our methods, not both")
            predict = _from_folder(predictions, samples, cut, cores)
        elif one_of("--method", method := method or "unet", SCORABLE) == "response":
            if has_settings:
                raise ValueError("--method response takes no --model, --clusters or --enhancement")
            check(samples, cores)
            predict = _response_predictor("otsu" if cut is None else cut)
        else:
            settings, loaded = choose_method(
                method, model, clusters=clusters, enhancement=enhancement
            )
            if cut is not None and method != "unet":
                raise ValueError(f"--method {method} gives a mask, so it takes no --threshold")
            samples = _unseen(samples, loaded, cores)
            predict = method_predictor(settings, loaded, cut)
        output.mkdir(parents=True, exist_ok=True)

    study = Study((group_by or "group").lower())
    score_into(study, samples, predict, fov, output / "errors" if overlays else None, threads)
    finish_study(study, output, f"{dataset}, split {split}")


def score_into(
    study: Study,
    samples: Sequence[Sample],
    predict: Predictor,
    region: str,
    overlays: Path | None,
    threads: int | None,
) -> None:
    def work(sample: Sample, cores: int) -> ImageResult:
        return score_sample(sample, predict, region, overlays, cores)

    for outcome in outcomes_with_progress(samples, work, thread_count(threads), "Scoring"):
        if outcome.result is None:  # scores over the rest would pass for the whole set's
            raise typer.Exit(SOME_FAILED)
        study.add(outcome.result)


def finish_study(study: Study, output: Path, title: str) -> None:
    with usage_errors():
        study.write(output)
    regions = sorted({str(row["region"]) for row in study.rows})
    typer.echo(f"{title}: {len(study.rows)} images; region scored: {' and '.join(regions)}")
    lines = [["", "n", "", *HEADINGS.values()]]
    for row in study.summary():
        scores = [f"{row[name]:.4f}" if name in row else "" for name in HEADINGS]
        lines.append([str(row["group"]), str(row["images"]), str(row["over"]), *scores])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())
    typer.echo(f"Wrote scores.csv, summary.csv and roc.png in {output}")


def _parse_threshold(text: str | None) -> float | str | None:
    if text is None or text.lower() == "otsu":
        return text and "otsu"
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"--threshold must be a number such as 0.5, or otsu; got {text}") from None


def _unseen(samples: Sequence[Sample], model: Model | None, threads: int) -> list[Sample]:
    """Check the samples, and leave out those that the model was trained on."""
    seen = set()

    def read(sample: Sample) -> None:
        img, _, _ = sample.read_files()
        if model and is_among(as_photograph(img), model.training_images):
            seen.add(sample.name)

    check(samples, threads, read)
    if len(seen) == len(samples):
        raise ValueError(f"the model was trained on all {len(seen)} of these photographs")
    if seen:
        typer.echo(f"Left out {len(seen)} that the model was trained on: {', '.join(sorted(seen))}")
    return [sample for sample in samples if sample.name not in seen]


def _response_predictor(threshold: float | str) -> Predictor:
    return lambda _, img, threads: (vessel_response(img, threads=threads), threshold)


def _from_folder(
    folder: Path, samples: Sequence[Sample], threshold: float | str | None, threads: int
) -> Predictor:
    # A tool that was run on one folder of the set knows nothing of the path above it.
    names = [sample.name for sample in samples]
    short = {Path(name).name: name for name in names}
    pictures = pictures_in(folder)
    files = match(names, pictures)
    if not files and len(short) == len(names):
        files = {short[name]: path for name, path in match(short, pictures).items()}

    def predict(sample: Sample, img: Image, _: int) -> tuple[Image, float | str | None]:
        return read_same_size(_read_prediction, files[sample.name], img.shape[:2]), threshold

    def read(sample: Sample) -> None:
        img, label, _ = sample.read_files()
        if sample.name in files:
            values, _ = predict(sample, img, 1)
            try:
                binarise(as_mask_or_map(values, label.shape), np.ones_like(label), threshold)
            except ValueError as error:
                raise ValueError(f"{files[sample.name]}: {error}") from error

    missing = [f"{name} has no prediction in {folder}" for name in names if name not in files]
    check(samples, threads, read, missing)
    is_large = isinstance(threshold, float) and threshold > 1
    if is_large and read_levels(files[names[0]]).dtype.kind == "u":
        raise ValueError(f"--threshold is in 0-1 units, whatever the bit depth; got {threshold}")
    return predict


def _read_prediction(path: Path) -> Image:
    """A picture with two levels is a mask, whichever they are. Any other is a map."""
    levels = read_levels(path)
    is_extreme = (levels == levels.min()) | (levels == levels.max())
    return read_mask(path) if levels.dtype.kind != "f" and is_extreme.all() else levels
