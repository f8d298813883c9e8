"""K-means and fuzzy C-means in one dimension, where a histogram does the work of the pixels."""

import numpy as np
from numpy.typing import NDArray

from retina_filters.base.arrays import Array

Values = NDArray[np.float64]
BINS = 512


def histogram(values: Array) -> tuple[Values, Values]:
    """The centres and counts of the occupied bins."""
    low, step = float(values.min()), float(np.ptp(values)) / (BINS - 1)
    if step < 1e-30:
        return np.array([low]), np.array([float(values.size)])
    counts = np.bincount(((values - low) / step + 0.5).astype(np.intp))
    (occupied,) = counts.nonzero()
    return low + occupied * step, counts[occupied].astype(np.float64)


def k_means(levels: Values, counts: Values, clusters: int) -> Values:
    """The rising centres with the least squared error of all, so no starting point is needed.

    Clusters of sorted values are intervals, and dynamic programming finds the best cuts.
    """
    if len(levels) <= clusters:
        return levels
    weight, moment = (np.append(0, np.cumsum(terms)) for terms in (counts, counts * levels))
    # gain[end, start]: the squared error that an interval's own mean removes.
    spans = weight[:, None] - weight
    gain = (moment[:, None] - moment) ** 2 / np.maximum(spans, 0.5)
    gain[spans <= 0] = -np.inf
    best, starts = gain[:, 0], []
    for _ in range(clusters - 1):
        totals = gain + best
        starts.append(totals.argmax(axis=1))
        best = totals.max(axis=1)
    cuts = [len(levels)]
    for start in reversed(starts):
        cuts.append(start[cuts[-1]])
    edges = [0, *reversed(cuts)]
    return np.asarray(np.diff(moment[edges]) / np.diff(weight[edges]))


def fuzzy_c_means(levels: Values, counts: Values, clusters: int, fuzziness: float) -> Values:
    """Bezdek's iteration, from the K-means centres."""
    centres = k_means(levels, counts, clusters)
    span = np.ptp(levels)
    for _ in range(500 if span else 0):
        distance = np.maximum(abs(levels - centres[:, None]), 1e-12 * span)
        closeness = (distance.min(axis=0) / distance) ** (2 / (fuzziness - 1))
        weights = counts * (closeness / closeness.sum(axis=0)) ** fuzziness
        before, centres = centres, weights @ levels / weights.sum(axis=1)
        if abs(centres - before).max() < 1e-5 * span:
            break
    return np.sort(centres)
