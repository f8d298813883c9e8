"""Each trait's distribution in each group, and its outliers. Only `ok` rows count."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.column import Column
from retina_filters.cohort.table import Row
from retina_filters.measurement.columns import (
    ANATOMY_COLUMNS,
    METRIC_ANATOMY_COLUMNS,
    METRIC_COLUMNS,
    QUALITY_COLUMNS,
    TRAIT_COLUMNS,
)
from retina_filters.report.groups import Group

FENCE = 3  # interquartile ranges beyond a quartile, past which a value is an outlier
MIN_FOR_FENCES = 8  # the quartiles of fewer values say too little
BINS = 40
PLACES = ("disc_row", "disc_column")
# These describe the photograph and not the eye, so they have no outliers.
COVERAGE = ("fov_diameter_px", "arteries_used", "veins_used", "zone_b_in_view")
METRIC = {one.name: one for one in (*METRIC_COLUMNS, *METRIC_ANATOMY_COLUMNS)}


class Outlier(NamedTuple):
    row: Row
    column: Column
    value: float
    median: float
    excess: float  # in interquartile ranges beyond the nearer quartile


class Summary(NamedTuple):
    """Of one column in one group. `quantiles` are at 5, 25, 50, 75 and 95%."""

    label: str
    defined: int
    undefined: int
    quantiles: list[float]
    bars: list[float]  # the histogram, with its tallest bar at 1
    outliers: list[Outlier]


class Distribution(NamedTuple):
    """`low` and `high` are the ends of the axis that the groups share. Outliers may lie off it."""

    column: Column
    meaning: str
    low: float
    high: float
    summaries: list[Summary]

    def place(self, value: float) -> float:
        """In percent of the axis."""
        return round(100 * min(1, max(0, (value - self.low) / (self.high - self.low))), 1)

    def text(self, value: float) -> str:
        """The digits follow the spread, since all tortuosities begin with 1.0."""
        return f"{value:.{max(0, 2 - math.floor(math.log10(self.high - self.low)))}f}"


def trait_distributions(groups: Sequence[Group]) -> list[Distribution]:
    """In metric units; and in pixels as well if some rows have no pixel size. Never in a mix."""
    found = []
    for column in (*TRAIT_COLUMNS, *ANATOMY_COLUMNS):
        if column.name in (*PLACES, *COVERAGE):
            continue
        if not (in_pixels := _distribution(column, column.meaning, groups, FENCE)):
            continue
        twin = METRIC.get(column.name.replace("_per_px", "_per_mm").replace("_px", "_um"))
        metric = _distribution(twin, column.meaning, groups, FENCE) if twin else None
        if metric:
            found.append(metric)
        if not metric or _count(metric) < _count(in_pixels):
            found.append(in_pixels)
    return found


def quality_distributions(groups: Sequence[Group]) -> list[Distribution]:
    coverage = [one for one in (*TRAIT_COLUMNS, *ANATOMY_COLUMNS) if one.name in COVERAGE]
    found = (_distribution(one, one.meaning, groups, None) for one in (*QUALITY_COLUMNS, *coverage))
    return [one for one in found if one]


def outliers_by_photograph(distributions: Sequence[Distribution]) -> list[list[Outlier]]:
    """The farthest first, both of the photographs and within each."""
    found = [one for shown in distributions for group in shown.summaries for one in group.outliers]
    by_name: dict[str, list[Outlier]] = {}
    for one in sorted(found, key=lambda one: -one.excess):
        by_name.setdefault(one.row["output"], []).append(one)
    return list(by_name.values())


def values_in(rows: Sequence[Row], name: str) -> Array:
    """NaN where a cell is no number."""
    cells = (row.get(name) for row in rows)
    return np.array([cell if isinstance(cell, int | float) else np.nan for cell in cells], float)


def _count(distribution: Distribution) -> int:
    return sum(summary.defined for summary in distribution.summaries)


def _distribution(
    column: Column, meaning: str, groups: Sequence[Group], fence: float | None
) -> Distribution | None:
    rows = [group.ok for group in groups]
    values = [values_in(some, column.name) for some in rows]
    defined = [some[np.isfinite(some)] for some in values]
    if not any(some.size for some in defined):
        return None
    everyone = np.concatenate(defined)
    summaries, inliers = [], []
    for group, its_rows, cells, known in zip(groups, rows, values, defined, strict=True):
        peers = known if known.size >= MIN_FOR_FENCES else everyone
        excess, median = _excess(cells, peers), float(np.median(peers))
        is_outlier = excess > (fence or math.inf)
        outliers = [
            Outlier(its_rows[at], column, cells[at], median, excess[at])
            for at in np.flatnonzero(is_outlier)
        ]
        quantiles = np.quantile(known, [0.05, 0.25, 0.5, 0.75, 0.95]).tolist() if known.size else []
        summaries.append(
            Summary(group.label, known.size, cells.size - known.size, quantiles, [], outliers)
        )
        inliers.append(cells[np.isfinite(cells) & ~is_outlier])
    low, high = _axis(np.concatenate([*inliers, *(one.quantiles[1:4] for one in summaries)]))
    for summary, some in zip(summaries, inliers, strict=True):
        counts, _ = np.histogram(some, BINS, (low, high))
        summary.bars.extend((counts / max(1, counts.max())).round(2).tolist())
    return Distribution(column, meaning, low, high, summaries)


def _excess(values: Array, peers: Array) -> Array:
    """How far each lies beyond the peers' quartiles, in interquartile ranges."""
    lower, upper = np.quantile(peers, [0.25, 0.75])
    if peers.size < MIN_FOR_FENCES or math.isclose(lower, upper):
        return np.zeros(values.size)
    return np.asarray(np.maximum(lower - values, values - upper) / (upper - lower))


def _axis(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0 if high - low > 1e-6 * abs(high) else abs(high) / 100 or 0.01
    return low - margin, high + margin
