"""Options, progress and exit codes that all commands share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from retina_filters.methods import Method, Model, resolve
from retina_filters.runner import Item, Result, run
from retina_filters.runtime import thread_count

SOME_FAILED = 1
BAD_USAGE = 2

Inputs = Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")]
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


def run_with_progress(
    items: Sequence[Item], work: Callable[[Item, int], Result], threads: int | None, label: str
) -> Iterator[Result]:
    """Yield each result and print each failure. If any failed, exit once all were tried."""
    from rich.console import Console
    from rich.progress import track

    with usage_errors():
        threads = thread_count(threads)
    console = Console(stderr=True)
    outcomes = run(items, work, threads)
    failures = 0
    for outcome in track(
        outcomes, label, len(items), console=console, disable=not console.is_terminal
    ):
        if outcome.result is None:
            failures += 1
            name = outcome.item.name
            known = Path(name).name in outcome.reason
            console.out(f"Failed: {'' if known else name + ': '}{outcome.reason}", highlight=False)
        else:
            yield outcome.result
    if failures:
        typer.echo(f"{failures} of {len(items)} failed.", err=True)
        raise typer.Exit(SOME_FAILED)
