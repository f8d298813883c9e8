"""`retina-filters enhance`, `segment` and `report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from retina_filters.checks import one_of
from retina_filters.cli.shared import (
    SOME_FAILED,
    BrightVessels,
    Clusters,
    Enhancement,
    ModelFile,
    Output,
    Threads,
    choose_method,
    outcomes_with_progress,
    usage_errors,
)
from retina_filters.cohort.folder import TABLE, Entry, ResultFolder, claim, read_record, stamp_of
from retina_filters.cohort.inputs import Input, find_inputs
from retina_filters.cohort.jobs import EnhanceJob, Job, SegmentJob, model_for
from retina_filters.cohort.report import render_report
from retina_filters.cohort.workers import cluster_workers, local_workers
from retina_filters.enhance import PRESETS
from retina_filters.files.write import write_atomically
from retina_filters.methods import METHODS
from retina_filters.runtime import thread_count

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
            None if preset is None else one_of("--preset", preset, PRESETS), bright_vessels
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
        settings, _ = choose_method(
            method, model, clusters=clusters, enhancement=enhancement, bright_vessels=bright_vessels
        )
        _, digest = model_for(settings, model)
        job = SegmentJob(settings, model.absolute() if model else None, digest, overlays)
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
    cores = thread_count(threads)
    if any(path.resolve() == (output / TABLE).resolve() for path in given):
        raise ValueError(f"{output / TABLE} is where the results go, so it cannot be an input")
    record = read_record(output)
    root, inputs = find_inputs(given, record["root"] if record else None, pixel_size_um)
    with claim(output.absolute(), job, root) as folder:
        todo = folder.pending(inputs)
        try:
            if todo:
                _work_through(todo, job, folder, scheduler, cores)
            earlier = folder.finish(inputs)
        except (OSError, KeyboardInterrupt) as error:
            cause = f" ({error})" if isinstance(error, OSError) else ""
            typer.echo(f"Stopped{cause}. Run the same command to resume.", err=True)
            raise typer.Exit(SOME_FAILED if cause else 130) from error
    entries = [folder.entries[one.name] for one in inputs]
    failed = sum(bool(entry.reason) for entry in entries)
    flagged = sum(bool(entry.values.get("flags")) for entry in entries)
    typer.echo(
        f"{len(inputs) - failed} ok ({flagged} flagged, {len(inputs) - len(todo)} done before), "
        f"{failed} failed: see {output / TABLE}"
    )
    if earlier:
        typer.echo(f"The table also keeps {earlier} row(s) from earlier runs on other inputs.")
    if failed:
        raise typer.Exit(SOME_FAILED)


def _work_through(
    todo: Sequence[Input], job: Job, folder: ResultFolder, scheduler: str | None, cores: int
) -> None:
    # Taken first, so that a file which changes while it is read is done again next time.
    stamps = {one.name: stamp_of(one.path) for one in todo}
    with (
        cluster_workers(job, folder.path, scheduler)
        if scheduler
        else local_workers(job, folder.path, cores, len(todo))
    ) as workers:
        for outcome in outcomes_with_progress(todo, workers.call, workers.capacity, "Working"):
            one = outcome.item
            folder.add(
                Entry(
                    one.name, str(one.path), stamps[one.name], outcome.reason, outcome.result or {}
                )
            )
