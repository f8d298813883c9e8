"""How a run ends. Importing the package loads this, and not the engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class CohortResult:
    """The result of `run_cohort`.

    Attributes
    ----------
    table : Path
        The folder's results.csv.
    rows : list of dict
        Its rows, with this run's inputs first. `pandas.DataFrame` takes them.
    inputs : int
        How many of the rows are this run's inputs.
    done_before : int
        How many of those needed no work.
    """

    table: Path
    rows: list[dict[str, Any]] = field(repr=False)
    inputs: int
    done_before: int


class Stopped(Exception):
    """`run_cohort` cannot go on, as when the disk is full. Call it again to resume."""
