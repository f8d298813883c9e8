"""The `retina-filters` program."""

import io
import sys
from typing import Annotated

import typer

from retina_filters import __version__
from retina_filters.cli.cohort import (
    enhance_command,
    measure_command,
    report_command,
    segment_command,
)
from retina_filters.cli.demo import demo_command
from retina_filters.cli.evaluate import evaluate_command
from retina_filters.cli.train import train_command

app = typer.Typer(
    help="Blood vessels out of fundus photographs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"retina-filters {__version__}")
        raise typer.Exit


@app.callback()
def _program_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    # Sent to a file, output on Windows has a local code page, which lacks most characters.
    if sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


app.command("demo")(demo_command)
app.command("enhance")(enhance_command)
app.command("segment")(segment_command)
app.command("measure")(measure_command)
app.command("report")(report_command)
app.command("evaluate")(evaluate_command)
app.command("train")(train_command)
