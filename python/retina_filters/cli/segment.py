"""`retina-filters segment`."""

from pathlib import Path
from typing import Annotated

import typer

from retina_filters.cli.shared import (
    BrightVessels,
    Clusters,
    Enhancement,
    Inputs,
    ModelFile,
    Output,
    Threads,
    choose_method,
    run_with_progress,
    usage_errors,
)
from retina_filters.files.read import read_image
from retina_filters.files.write import write_image
from retina_filters.methods import METHODS
from retina_filters.overlay import overlay
from retina_filters.runner import MASK, OVERLAY, Input, find_inputs
from retina_filters.segment import segment


def segment_command(
    inputs: Inputs,
    output: Output,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "unet",
    model: ModelFile = None,
    clusters: Clusters = None,
    enhancement: Enhancement = None,
    bright_vessels: BrightVessels = False,
    overlays: Annotated[bool, typer.Option(help="Also draw each mask on its photograph.")] = True,
    threads: Threads = None,
) -> None:
    """Find the vessels of each photograph: a/1.jpg gives OUTPUT/a/1.jpg.mask.png."""
    with usage_errors():
        settings, loaded = choose_method(
            method, model, clusters=clusters, enhancement=enhancement, bright_vessels=bright_vessels
        )
        photographs = find_inputs(inputs)
        output.mkdir(parents=True, exist_ok=True)

    def work(photograph: Input, cores: int) -> Path:
        img = read_image(photograph.path)
        found = segment(img, settings, model=loaded, threads=cores)
        if found.flags:
            typer.echo(f"Check {photograph.name}: {', '.join(sorted(found.flags))}", err=True)
        if overlays:
            write_image(photograph.output(output, OVERLAY), overlay(img, found.mask))
        write_image(photograph.output(output, MASK), found.mask)
        return photograph.path

    written = sum(1 for _ in run_with_progress(photographs, work, threads, "Segmenting"))
    typer.echo(f"Segmented {written} into {output}")
