"""How a run ends. Importing the package loads this, and not the engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol


class _HasRows(Protocol):
    @property
    def rows(self) -> list[dict[str, Any]]: ...


@dataclass(frozen=True)
class CohortResult:
    """The result of `run_cohort`.

    Attributes
    ----------
    table : Path
        The folder's results.csv.
    rows : list of dict
        Its rows, with this run's inputs first. `pandas.DataFrame` takes them.
    statuses : list of str
        The `status` of each row.
    inputs : int
        How many of the rows are this run's inputs.
    done_before : int
        How many of those needed no work.
    flagged : int
        How many of those are "ok", and have a flag.
    """

    table: Path
    statuses: list[str] = field(repr=False)
    inputs: int
    done_before: int
    flagged: int
    _content: _HasRows = field(repr=False, compare=False)

    @property
    def rows(self) -> list[dict[str, Any]]:
        return self._content.rows


class Stopped(Exception):
    """`run_cohort` cannot go on, as when the disk is full. Call it again to resume."""
