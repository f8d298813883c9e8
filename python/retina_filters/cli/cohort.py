"""`retina-filters enhance`, `segment`, `measure` and `report`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from retina_filters.cli.errors import INTERRUPTED, SOME_FAILED, usage_errors
from retina_filters.cli.options import (
    BrightVessels,
    Clusters,
    Enhancement,
    ModelFile,
    Output,
    Threads,
    choose_method,
    parse_threshold,
)
from retina_filters.cli.progress import ProgressBar
from retina_filters.cohort.api import run_cohort
from retina_filters.cohort.layout import TABLE
from retina_filters.cohort.result import Stopped
from retina_filters.filters.sizes import PRESETS
from retina_filters.segmentation.methods import METHODS

Paths = Annotated[
    list[Path],
    typer.Argument(help="Photographs, folders of them, or a manifest (.csv, .tsv, .txt or .xlsx)."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, with shared storage."),
]
Masks = Annotated[
    Path | None, typer.Option(help="A folder of your own masks, named like their photographs.")
]
PixelSize = Annotated[
    float | None, typer.Option(help="For all inputs. A manifest can give one for each.")
]
Overlays = Annotated[bool, typer.Option(help="Also draw each mask on its photograph.")]
Segments = Annotated[
    bool, typer.Option("--segments", help="Also save a table of each photograph's segments.")
]
RedoMasks = Annotated[
    bool,
    typer.Option(
        "--redo-masks",
        help="If the folder has another model's masks, make the unedited ones again.",
    ),
]
VesselsOnly = Annotated[
    bool,
    typer.Option("--vessels-only", help="Leave out the disc, the fovea, and arteries and veins."),
]
AnatomyModelFile = Annotated[
    Path | None, typer.Option(help="A file from train --task; by default the shipped model.")
]


def enhance_command(
    inputs: Paths,
    output: Output,
    preset: Annotated[
        str | None, typer.Option(help=f"The paper's scales: {', '.join(PRESETS)}.")
    ] = None,
    bright_vessels: BrightVessels = False,
    scheduler: Scheduler = None,
    threads: Threads = None,
) -> None:
    """Deepen the vessels of each photograph: a/1.jpg gives OUTPUT/a/1.jpg.enhanced.png."""
    _run(
        inputs,
        output,
        command="enhance",
        preset=preset,
        bright_vessels=bright_vessels,
        scheduler=scheduler,
        threads=threads,
    )


def segment_command(
    inputs: Paths,
    output: Output,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "unet",
    model: ModelFile = None,
    threshold: Annotated[
        str | None, typer.Option(help="For the network: a number, or otsu. By default its own.")
    ] = None,
    clusters: Clusters = None,
    enhancement: Enhancement = None,
    bright_vessels: BrightVessels = False,
    vessels_only: VesselsOnly = False,
    landmark_model: AnatomyModelFile = None,
    artery_model: AnatomyModelFile = None,
    masks: Masks = None,
    pixel_size_um: PixelSize = None,
    overlays: Overlays = True,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Also save the network's maps, in 16 bits.")
    ] = False,
    segments: Segments = False,
    redo_masks: RedoMasks = False,
    scheduler: Scheduler = None,
    threads: Threads = None,
) -> None:
    """Find each photograph's vessels and anatomy, and write OUTPUT/results.csv. Rerun to resume."""
    with usage_errors():
        segmenter = choose_method(
            method,
            model,
            clusters=clusters,
            enhancement=enhancement,
            bright_vessels=bright_vessels,
            threshold=parse_threshold(threshold),
        )
    _run(
        inputs,
        output,
        method=segmenter.method,
        model=model,
        vessels_only=vessels_only,
        landmark_model=landmark_model,
        artery_model=artery_model,
        masks=masks,
        pixel_size_um=pixel_size_um,
        overlays=overlays,
        probabilities=probabilities,
        segments=segments,
        redo_masks=redo_masks,
        scheduler=scheduler,
        threads=threads,
    )


def measure_command(
    inputs: Paths,
    output: Output,
    vessels_only: VesselsOnly = False,
    landmark_model: AnatomyModelFile = None,
    artery_model: AnatomyModelFile = None,
    masks: Masks = None,
    pixel_size_um: PixelSize = None,
    overlays: Overlays = True,
    segments: Segments = False,
    redo_masks: RedoMasks = False,
    scheduler: Scheduler = None,
    threads: Threads = None,
) -> None:
    """Measure masks from anywhere: a manifest's mask column, --masks, or those in OUTPUT."""
    _run(
        inputs,
        output,
        command="measure",
        vessels_only=vessels_only,
        landmark_model=landmark_model,
        artery_model=artery_model,
        masks=masks,
        pixel_size_um=pixel_size_um,
        overlays=overlays,
        segments=segments,
        redo_masks=redo_masks,
        scheduler=scheduler,
        threads=threads,
    )


def report_command(
    folder: Annotated[
        Path, typer.Argument(help="A folder that segment, measure or enhance wrote.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page; by default FOLDER/report.html.")
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Show each trait by this column of results.csv."),
    ] = None,
) -> None:
    """Write one HTML page: outliers, pictures, traits by group, and a methods paragraph."""
    from retina_filters.report.page import write_report

    with usage_errors():
        page = write_report(folder, output, group_by)
    typer.echo(f"Open {page}")


def _run(inputs: Sequence[Path], output: Path, **options: Any) -> None:
    try:
        with usage_errors():
            result = run_cohort(inputs, output, progress=ProgressBar("Working"), **options)
    except (Stopped, KeyboardInterrupt) as error:
        is_interrupt = isinstance(error, KeyboardInterrupt)
        cause = "" if is_interrupt else f" ({error})"
        typer.echo(f"Stopped{cause}. Run the same command to resume.", err=True)
        raise typer.Exit(INTERRUPTED if is_interrupt else SOME_FAILED) from error
    statuses = result.statuses[: result.inputs or None]
    counts, earlier = Counter(statuses), Counter(result.statuses[len(statuses) :])
    others = "".join(
        f", {counts[status]} {status}"
        for status in ("rejected", "missing", "excluded")
        if counts[status]
    )
    typer.echo(
        f"{counts['ok']} ok ({result.flagged} flagged, {result.done_before} done before){others}, "
        f"{counts['failed']} failed: see {output / TABLE}"
    )
    if earlier:
        typer.echo(
            f"The table also keeps {earlier.total()} row(s) from earlier runs "
            f"({earlier['missing']} missing, {earlier['excluded']} excluded)."
        )
    if counts["failed"] or counts["missing"]:
        raise typer.Exit(SOME_FAILED)
