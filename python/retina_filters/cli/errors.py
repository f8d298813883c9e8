"""Exit codes, and errors without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from retina_filters.scoring.study import ScoringError

SOME_FAILED = 1
BAD_USAGE = 2
INTERRUPTED = 130


@contextmanager
def usage_errors() -> Iterator[None]:
    """Report a fault in the arguments, or in the files that they name, without a traceback."""
    try:
        yield
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(BAD_USAGE) from error
    except ScoringError as error:  # the progress bar has printed its cause
        raise typer.Exit(SOME_FAILED) from error
