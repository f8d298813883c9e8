"""`retina-filters evaluate`."""

from collections.abc import Mapping, Sequence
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
    Task,
    Threads,
    choose_method,
    parse_threshold,
)
from retina_filters.cli.progress import ProgressBar
from retina_filters.datasets.anatomy import LABEL_READERS, find_anatomy_samples
from retina_filters.datasets.custom import from_named_folders
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.sample import Sample, check
from retina_filters.datasets.splits import in_split, require_column
from retina_filters.files.tables import Cell
from retina_filters.models.loading import load_for_task
from retina_filters.models.network import TASK_OUTPUTS, VESSEL_TASK
from retina_filters.scoring.anatomy import study_anatomy
from retina_filters.scoring.predictors import (
    Predictor,
    method_predictor,
    response_predictor,
    trained_on,
)
from retina_filters.scoring.saved import SavedPredictions
from retina_filters.scoring.study import ALL, OUTPUTS, REGIONS, Study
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
    dataset: Dataset = None,
    output: Output = Path("evaluation"),
    task: Task = VESSEL_TASK,
    images: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Photographs, in place of a data set."),
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="The labels of --images.")
    ] = None,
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
        cut = parse_threshold(threshold)
        if check_choice("--task", task, TASK_OUTPUTS) != VESSEL_TASK:
            for_vessels = (
                images,
                labels,
                method,
                clusters,
                enhancement,
                predictions,
                cut,
                group_by,
            )
            if not dataset or any(option is not None for option in for_vessels):
                raise ValueError(f"--task {task} takes a data set, --model and --split")
            samples, split = _in_split(find_anatomy_samples(task, dataset, data), split)
            _evaluate_anatomy(task, model, samples, output, core_count(threads))
            return
        samples, split = _in_split(_find(dataset, data, images, labels), split)
        if group_by:
            require_column(samples, group_by.lower())
        cores = core_count(threads)
        has_settings = model or clusters is not None or enhancement
        study = Study((group_by or "group").lower())
        predict: Predictor
        if predictions:
            if method or has_settings:
                raise ValueError("give --predictions, or one of our methods, not both")
            predict = saved = SavedPredictions(predictions, samples, cut)
            saved.check(cores)
            samples = saved.samples
            study.add_missing(saved.missing)
            _tell_of(saved)
        elif check_choice("--method", method := method or "unet", SCORABLE) == "response":
            if has_settings:
                raise ValueError("--method response takes no --model, --clusters or --enhancement")
            check(samples, cores)
            predict = response_predictor("otsu" if cut is None else cut)
        else:
            if cut is not None and method != "unet":
                raise ValueError(f"--method {method} gives a mask, so it takes no --threshold")
            segmenter = choose_method(
                method, model, clusters=clusters, enhancement=enhancement, threshold=cut
            )
            samples = _without(trained_on(samples, segmenter.model, cores), samples)
            predict = method_predictor(segmenter)
        output.mkdir(parents=True, exist_ok=True)
        errors = output / "errors" if overlays else None
        study.score(samples, predict, fov, errors, cores, ProgressBar("Scoring"))
    finish_study(study, output, f"{dataset or images}, split {split}")


def _in_split(samples: Sequence[Sample], split: str | None) -> tuple[list[Sample], str]:
    if split is None:
        split = "test" if any(one.columns.get("split") == "test" for one in samples) else "all"
    return in_split(samples, split), split


def _without(seen: set[str], samples: Sequence[Sample]) -> list[Sample]:
    if seen:
        typer.echo(f"Left out {len(seen)} that the model was trained on: {', '.join(sorted(seen))}")
    return [sample for sample in samples if sample.name not in seen]


def _evaluate_anatomy(
    task: str, model: Path | None, samples: Sequence[Sample], output: Path, cores: int
) -> None:
    network, _ = load_for_task(task, model)
    unseen = _without(trained_on(samples, network, cores, LABEL_READERS[task]), samples)
    lines = [["Score", "n", "Mean", "95% CI"]]
    for row in study_anatomy(network, unseen, output, cores, ProgressBar("Scoring")):
        mean, low, high = (_number(row, name, ".4g") for name in ("mean", "low", "high"))
        lines.append([str(row["score"]), str(row["images"]), mean, low and f"{low} to {high}"])
    _print_table(lines)
    typer.echo(f"Wrote scores.csv and summary.csv in {output}")


def finish_study(study: Study, output: Path, title: str) -> None:
    with usage_errors():
        summary, agreement = study.write(output)
    regions = " and ".join(sorted({str(row["region"]) for row in study.rows}))
    missing = f" ({count} missing)" if (count := summary[0]["missing"]) else ""
    typer.echo(f"{title}: {len(study.rows)} images{missing}; region scored: {regions}")
    lines = [["", "n", "", *HEADINGS.values()]]
    for row in summary:
        scores = [_number(row, name, ".4f") for name in HEADINGS]
        lines.append([str(row["group"]), str(row["images"]), str(row["over"]), *scores])
        for bound in ("low", "high") if row["group"] == ALL and "f1_low" in row else ():
            scores = [_number(row, f"{name}_{bound}", ".4f") for name in HEADINGS]
            lines.append(["", "", f"95% CI {bound}", *scores])
    _print_table(lines)

    lines = [["Trait", "n", "Labels' mean", "Bias (95% CI)", "ICC (95% CI)", "r"]]
    for row in agreement:
        if row["group"] == ALL:
            cells = [_number(row, "label_mean", ".4g"), _with_interval(row, "bias", "+.2g")]
            cells += [_with_interval(row, "icc", ".2f"), _number(row, "correlation", ".2f")]
            lines.append([str(row["trait"]), str(row["images"]), *cells])
    typer.echo()
    _print_table(lines)
    typer.echo(f"Wrote {', '.join(OUTPUTS)} in {output}")


def _number(row: Mapping[str, Cell], name: str, style: str) -> str:
    return "" if row.get(name) is None else format(row[name], style)


def _with_interval(row: Mapping[str, Cell], name: str, style: str) -> str:
    value, low, high = (_number(row, name + suffix, style) for suffix in ("", "_low", "_high"))
    return f"{value} ({low} to {high})" if low else value


def _print_table(lines: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _find(
    dataset: str | None, data: Path | None, images: Path | None, labels: Path | None
) -> list[Sample]:
    if dataset and not images and not labels:
        return find_samples(dataset, data)
    if dataset or not images or not labels:
        raise ValueError("give either a data set, or both --images and --labels")
    if samples := from_named_folders(images, labels, None):
        return samples
    raise ValueError(f"found no photographs in {images}")


def _tell_of(saved: SavedPredictions) -> None:
    if saved.missing:
        names = ", ".join(sample.name for sample in saved.missing)
        typer.echo(f"{len(saved.missing)} missing, with no prediction, and not scored: {names}")
    if saved.resized:
        typer.echo(f"Resized {len(saved.resized)} prediction(s) to the size of their photographs")
