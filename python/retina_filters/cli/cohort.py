"""`retina-filters enhance`, `segment` and `report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from retina_filters.base.checks import check_choice
from retina_filters.base.threads import thread_count
from retina_filters.cli.errors import INTERRUPTED, SOME_FAILED, usage_errors
from retina_filters.cli.options import (
    BrightVessels,
    Clusters,
    Enhancement,
    ModelFile,
    Output,
    Threads,
    choose_method,
)
from retina_filters.cli.progress import ProgressBar
from retina_filters.cohort.engine import Stopped, run_job_on
from retina_filters.cohort.folder import TABLE
from retina_filters.cohort.jobs import EnhanceJob, Job, SegmentJob
from retina_filters.cohort.report import render_report
from retina_filters.files.write import write_atomically
from retina_filters.filters.sizes import PRESETS
from retina_filters.segmentation.methods import METHODS

Inputs = Annotated[
    list[Path],
    typer.Argument(help="Photographs, folders of them, or a CSV manifest with a file column."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, with shared storage."),
]


def enhance_command(
    inputs: Inputs,
    output: Output,
    preset: Annotated[
        str | None, typer.Option(help=f"The paper's scales: {', '.join(PRESETS)}.")
    ] = None,
    bright_vessels: BrightVessels = False,
    scheduler: Scheduler = None,
    threads: Threads = None,
) -> None:
    """Deepen the vessels of each photograph: a/1.jpg gives OUTPUT/a/1.jpg.enhanced.png."""
    with usage_errors():
        job = EnhanceJob(
            None if preset is None else check_choice("--preset", preset, PRESETS), bright_vessels
        )
        _run_cohort(job, inputs, output, None, scheduler, threads)


def segment_command(
    inputs: Inputs,
    output: Output,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "unet",
    model: ModelFile = None,
    clusters: Clusters = None,
    enhancement: Enhancement = None,
    bright_vessels: BrightVessels = False,
    pixel_size_um: Annotated[
        float | None, typer.Option(help="For all inputs. A manifest can give one for each.")
    ] = None,
    overlays: Annotated[bool, typer.Option(help="Also draw each mask on its photograph.")] = True,
    scheduler: Scheduler = None,
    threads: Threads = None,
) -> None:
    """Write a mask for each photograph, and OUTPUT/results.csv. Run it again to resume."""
    with usage_errors():
        segmenter = choose_method(
            method, model, clusters=clusters, enhancement=enhancement, bright_vessels=bright_vessels
        )
        job = SegmentJob(
            segmenter.method, model.absolute() if model else None, segmenter.model_sha256, overlays
        )
        _run_cohort(job, inputs, output, pixel_size_um, scheduler, threads)


def report_command(
    folder: Annotated[Path, typer.Argument(help="A folder that segment or enhance wrote.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page; by default FOLDER/report.html.")
    ] = None,
) -> None:
    """Write one HTML page with distributions, failures and overlays."""
    with usage_errors():
        page = output or folder
        page = page / "report.html" if page.is_dir() or not page.suffix else page
        if page.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"--output must be a folder or an .html file; got {page}")
        write_atomically(page, render_report(folder).encode(errors="backslashreplace"))
    typer.echo(f"Open {page}")


def _run_cohort(
    job: Job,
    given: Sequence[Path],
    output: Path,
    pixel_size_um: float | None,
    scheduler: str | None,
    threads: int | None,
) -> None:
    try:
        entries, before, earlier = run_job_on(
            job,
            given,
            output,
            pixel_size_um,
            scheduler,
            thread_count(threads),
            ProgressBar("Working"),
        )
    except Stopped as error:
        cause = f" ({error})" if str(error) else ""
        typer.echo(f"Stopped{cause}. Run the same command to resume.", err=True)
        raise typer.Exit(SOME_FAILED if cause else INTERRUPTED) from error
    failed = sum(bool(entry.reason) for entry in entries)
    flagged = sum(bool(entry.values.get("flags")) for entry in entries)
    typer.echo(
        f"{len(entries) - failed} ok ({flagged} flagged, {before} done before), "
        f"{failed} failed: see {output / TABLE}"
    )
    if earlier:
        typer.echo(f"The table also keeps {earlier} row(s) from earlier runs on other inputs.")
    if failed:
        raise typer.Exit(SOME_FAILED)
