"""Splits a table's rows into the few groups that a report can show."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retina_filters.cohort.table import Row
from retina_filters.files.manifest import MISSING_CELLS, plain

MAX_GROUPS = 20
NO_VALUE = "(no value)"


class Group(NamedTuple):
    label: str
    rows: list[Row]

    @property
    def ok(self) -> list[Row]:
        return [row for row in self.rows if row["status"] == "ok"]


class Grouping(NamedTuple):
    column: str | None
    groups: list[Group]
    notes: list[str]


def group_rows(rows: Sequence[Row], asked: str | None) -> Grouping:
    """Each row is in exactly one group."""
    if asked is None:
        return Grouping(None, [Group("All", list(rows))], [])
    names = list(dict.fromkeys(name for row in rows for name in row))
    column = _find_column(asked, names)
    by_value: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_value[_text(row.get(column))].append(row)
    without = by_value.pop("", [])
    numbers = _numbers(list(by_value))
    labels = sorted(by_value, key=numbers.__getitem__) if numbers else sorted(by_value)
    groups, notes = [Group(label, by_value[label]) for label in labels], []
    if len(groups) > MAX_GROUPS and numbers:
        notes.append(f"{column} holds {len(groups):,} numbers, so it is cut at its quartiles.")
        groups = _quarters(groups, numbers)
    elif len(groups) > MAX_GROUPS:
        notes.append(f"{column} has {len(groups):,} values; the rarest are pooled.")
        groups = _commonest(groups)
    if f"input_{column}" in names:
        notes.append(f"This is the measured {column}. Your manifest's is input_{column}.")
    return Grouping(column, [*groups, Group(NO_VALUE, without)] if without else groups, notes)


def _find_column(asked: str, names: Sequence[str]) -> str:
    if asked in names:
        return asked
    alike = [name for name in names if plain(asked) and plain(name) == plain(asked)]
    if len(alike) != 1:
        raise ValueError(
            f"--group-by: there is no column {asked!r}; choose from {', '.join(names)}"
        )
    return alike[0]


def _text(cell: object) -> str:
    text = "" if cell is None else str(cell).strip()
    return "" if text in MISSING_CELLS else text


def _numbers(labels: Sequence[str]) -> dict[str, float]:
    """Empty unless every label is a number. Python would read the code 1_2 as 12."""
    try:
        numbers = {label: float(label.replace("_", " ")) for label in labels}
    except ValueError:
        return {}
    return numbers if all(map(math.isfinite, numbers.values())) else {}


def _quarters(groups: Sequence[Group], numbers: dict[str, float]) -> list[Group]:
    """Equal values stay together, so there may be fewer than four."""
    values = [numbers[group.label] for group in groups]
    cuts = np.quantile(np.repeat(values, [len(group.rows) for group in groups]), [0.25, 0.5, 0.75])
    quarters: dict[int, list[Group]] = defaultdict(list)
    for group, quarter in zip(groups, np.searchsorted(cuts, values), strict=True):
        quarters[quarter].append(group)
    return [
        _pooled(f"{numbers[some[0].label]:.8g} to {numbers[some[-1].label]:.8g}", some)
        for some in quarters.values()
    ]


def _commonest(groups: Sequence[Group]) -> list[Group]:
    ranked = sorted(groups, key=lambda group: -len(group.rows))
    kept, rest = ranked[: MAX_GROUPS - 1], ranked[MAX_GROUPS - 1 :]
    return [*kept, _pooled(f"({len(rest):,} other values)", rest)]


def _pooled(label: str, groups: Sequence[Group]) -> Group:
    return Group(label, [row for group in groups for row in group.rows])
