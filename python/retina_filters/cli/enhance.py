"""`retina-filters enhance`."""

from pathlib import Path
from typing import Annotated

import typer

from retina_filters.checks import one_of
from retina_filters.cli.shared import (
    BrightVessels,
    Inputs,
    Output,
    Threads,
    run_with_progress,
    usage_errors,
)
from retina_filters.enhance import PRESETS, enhance
from retina_filters.files.read import read_image
from retina_filters.files.write import write_image
from retina_filters.fov import detect_fov
from retina_filters.runner import ENHANCED, Input, find_inputs


def enhance_command(
    inputs: Inputs,
    output: Output,
    preset: Annotated[
        str | None, typer.Option(help=f"The paper's scales: {', '.join(PRESETS)}.")
    ] = None,
    bright_vessels: BrightVessels = False,
    threads: Threads = None,
) -> None:
    """Deepen the vessels of each photograph: a/1.jpg gives OUTPUT/a/1.jpg.enhanced.png."""
    with usage_errors():
        if preset is not None:
            one_of("--preset", preset, PRESETS)
        photographs = find_inputs(inputs)
        output.mkdir(parents=True, exist_ok=True)

    def work(photograph: Input, cores: int) -> Path:
        img = read_image(photograph.path)
        fov = detect_fov(img, threads=cores)
        if fov.status == "doubtful":
            typer.echo(f"Check {photograph.name}: its field of view is doubtful.", err=True)
        target = photograph.output(output, ENHANCED)
        write_image(
            target,
            enhance(img, fov=fov, preset=preset, bright_vessels=bright_vessels, threads=cores),
        )
        return target

    written = sum(1 for _ in run_with_progress(photographs, work, threads, "Enhancing"))
    typer.echo(f"Enhanced {written} into {output}")
