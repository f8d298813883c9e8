"""Options, progress and exit codes that all commands share."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from retina_filters.methods import Method, resolve
from retina_filters.model_loading import Model
from retina_filters.runner import Item, Outcome, Result, run

SOME_FAILED = 1
BAD_USAGE = 2
LOG_SECONDS = 10

Output = Annotated[
    Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write to.")
]
Dataset = Annotated[
    str, typer.Argument(help="DRIVE, STARE, HRF, CHASE_DB1 or FIVES; a folder; or a CSV manifest.")
]
Data = Annotated[
    Path | None, typer.Option(help="The folder of the named sets; by default $RETINA_FILTERS_DATA.")
]
Clusters = Annotated[int | None, typer.Option(help="For kmeans and fcm; 3 by default.")]
Enhancement = Annotated[
    str | None,
    typer.Option(help="For the clustering methods: gabor (default), gaussian or frangi."),
]
BrightVessels = Annotated[
    bool, typer.Option("--bright-vessels", help="For angiograms and the like.")
]
ModelFile = Annotated[
    Path | None, typer.Option(help="A file from train; by default the shipped model.")
]
Threads = Annotated[int | None, typer.Option(min=1, help="Cores to use; all by default.")]


@contextmanager
def usage_errors() -> Iterator[None]:
    """Report a fault in the arguments, or in the files that they name, without a traceback."""
    try:
        yield
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(BAD_USAGE) from error


def choose_method(name: str, model: Path | None, **options: Any) -> tuple[Method, Model | None]:
    """The named method with the options that were given, and its model."""
    settings, loaded = resolve(name, model)
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    if foreign := given.keys() - {field.name for field in fields(settings)}:
        raise ValueError(f"--{min(foreign).replace('_', '-')} does not go with --method {name}")
    return replace(settings, **given), loaded


def outcomes_with_progress(
    items: Sequence[Item], work: Callable[[Item, int], Result], threads: int, label: str
) -> Iterator[Outcome[Item, Result]]:
    """Shows the time left, as a bar or in a log as occasional lines, and prints each failure."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    outcomes = track(
        run(items, work, threads),
        label,
        len(items),
        console=console,
        disable=not console.is_terminal,
    )
    began = logged = time.monotonic()
    for done, outcome in enumerate(outcomes, start=1):
        if outcome.reason:
            name = (
                "" if Path(outcome.item.name).name in outcome.reason else f"{outcome.item.name}: "
            )
            console.out(f"Failed: {name}{outcome.reason}", highlight=False)
        if not console.is_terminal and time.monotonic() > logged + LOG_SECONDS:
            logged = time.monotonic()
            left = timedelta(seconds=round((logged - began) / done * (len(items) - done)))
            console.out(f"{label}: {done} of {len(items)}, {left} left", highlight=False)
        yield outcome
