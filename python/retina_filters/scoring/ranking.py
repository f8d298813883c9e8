"""ROC and precision-recall curves, and their areas."""

from __future__ import annotations

import functools
import math
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retina_filters.base.arrays import Array

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Curves:
    """One point for each threshold, from the highest down; a pixel at a threshold is vessel.

    The ROC curve is `sensitivity` against `false_positive_rate`, and the precision-recall curve
    is `precision` against `sensitivity`.

    Attributes
    ----------
    thresholds : (n,) array
        The first is infinite, so that nothing is vessel there.
    sensitivity, false_positive_rate, precision : (n,) arrays
        Their values at each threshold.
    """

    thresholds: NDArray[np.float64]
    sensitivity: NDArray[np.float64]
    false_positive_rate: NDArray[np.float64]
    precision: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Ranking:
    """How a map orders vessel against background. Its size does not depend on the image's."""

    auc: float
    average_precision: float
    histogram: Counts  # background, then vessel, over `bin_edges()`

    @staticmethod
    def of_pixels(background: Array, vessel: Array) -> Ranking:
        """Exact areas. Sorts both arrays in place."""
        background.sort()
        vessel.sort()
        levels, hits = np.unique(vessel, return_counts=True)
        below = background.searchsorted(levels, "left")
        tied = background.searchsorted(levels, "right") - below
        with np.errstate(over="ignore"):
            edges = bin_edges().astype(vessel.dtype)
        histogram = [
            np.diff(values.searchsorted(edges), append=values.size)
            for values in (background, vessel)
        ]
        return Ranking(*_areas(hits, below, tied, background.size), np.array(histogram))

    @staticmethod
    def of_histogram(histogram: Counts) -> Ranking:
        """Areas that treat the pixels of a bin as tied."""
        tied, hits = histogram[:, histogram[1] > 0]
        below = histogram[0].cumsum()[histogram[1] > 0] - tied
        return Ranking(*_areas(hits, below, tied, histogram[0].sum()), histogram)

    def __reduce__(self) -> tuple[Any, ...]:
        # The histogram takes 1.6 MB, and is mostly zeros.
        packed = zlib.compress(self.histogram.astype("<i8").tobytes())
        return _unpickle_ranking, (self.auc, self.average_precision, packed)

    def curves(self) -> Curves:
        used = self.histogram.any(axis=0)
        false, true = np.pad(self.histogram[:, used][:, ::-1].cumsum(axis=1), [(0, 0), (1, 0)])
        with np.errstate(invalid="ignore"):
            return Curves(
                thresholds=np.append(np.inf, bin_edges()[used][::-1]),
                sensitivity=true / true[-1],
                false_positive_rate=false / false[-1],
                precision=true / (true + false),
            )


def _unpickle_ranking(auc: float, average_precision: float, packed: bytes) -> Ranking:
    """Stored pickles name this function."""
    counts = np.frombuffer(zlib.decompress(packed), "<i8")
    return Ranking(auc, average_precision, counts.astype(np.int64).reshape(2, -1))


@functools.cache
def bin_edges() -> NDArray[np.float64]:
    """Lower edges: every 1/65536 in 0-1, finer towards both ends, and relative beyond them."""
    relative = np.exp2(np.arange(-40, 20, 1 / 256))
    vanishing = np.exp2(np.arange(-149, -40, 1 / 8))
    near_one = 1 - relative[relative < 2**-8]
    parts = [[-np.inf], -relative, vanishing, relative, near_one, np.linspace(0, 1, 2**16 + 1)]
    return np.unique(np.concatenate(parts).astype(np.float32)).astype(np.float64)


def _areas(hits: Counts, below: Counts, tied: Counts, background: int) -> tuple[float, float]:
    """From the vessel pixels at each rising level, and the background below and at that level."""
    vessel = float(hits.sum())
    if vessel == 0:
        return math.nan, math.nan
    true = hits[::-1].cumsum()[::-1]
    average_precision = float((hits * (true / (true + background - below))).sum() / vessel)
    wins = float((hits * (below + tied / 2)).sum())
    return wins / vessel / float(background) if background else math.nan, average_precision
