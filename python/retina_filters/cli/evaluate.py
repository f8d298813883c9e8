"""`retina-filters evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from retina_filters.base.checks import check_choice
from retina_filters.base.threads import core_count
from retina_filters.cli.errors import usage_errors
from retina_filters.cli.options import (
    Clusters,
    Data,
    Dataset,
    Enhancement,
    ModelFile,
    Output,
    Threads,
    choose_method,
)
from retina_filters.cli.progress import ProgressBar
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.sample import check
from retina_filters.datasets.splits import in_split, require_column
from retina_filters.scoring.predictors import (
    folder_predictor,
    method_predictor,
    response_predictor,
    trained_on,
)
from retina_filters.scoring.study import REGIONS, Study
from retina_filters.segmentation.methods import METHODS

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
        check_choice("--fov", fov, REGIONS)
        cut = _parse_threshold(threshold)
        samples = find_samples(dataset, data)
        if split is None:
            split = "test" if any(one.columns.get("split") == "test" for one in samples) else "all"
        samples = in_split(samples, split)
        if group_by:
            require_column(samples, group_by.lower())
        cores = core_count(threads)
        has_settings = model or clusters is not None or enhancement
        if predictions:
            if method or has_settings:
                raise ValueError("give --predictions, or one of our methods, not both")
            predict = folder_predictor(predictions, samples, cut, cores)
        elif check_choice("--method", method := method or "unet", SCORABLE) == "response":
            if has_settings:
                raise ValueError("--method response takes no --model, --clusters or --enhancement")
            check(samples, cores)
            predict = response_predictor("otsu" if cut is None else cut)
        else:
            segmenter = choose_method(method, model, clusters=clusters, enhancement=enhancement)
            if cut is not None and method != "unet":
                raise ValueError(f"--method {method} gives a mask, so it takes no --threshold")
            if seen := trained_on(samples, segmenter.model, cores):
                names = ", ".join(sorted(seen))
                typer.echo(f"Left out {len(seen)} that the model was trained on: {names}")
            samples = [sample for sample in samples if sample.name not in seen]
            predict = method_predictor(segmenter, cut)
        output.mkdir(parents=True, exist_ok=True)
        study = Study((group_by or "group").lower())
        errors = output / "errors" if overlays else None
        study.score(samples, predict, fov, errors, cores, ProgressBar("Scoring"))
    finish_study(study, output, f"{dataset}, split {split}")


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
