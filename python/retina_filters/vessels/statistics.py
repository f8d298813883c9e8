"""Robust statistics of values along centre lines. They all pass over NaN."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from retina_filters.base.arrays import Array


def running_median(values: Array, groups: Array, reach: int) -> Array:
    """The median of each value and its `reach` neighbours each way that are of its group."""
    if len(values) == 0:
        return values
    windows = sliding_window_view(np.pad(values, reach, constant_values=np.nan), 2 * reach + 1)
    neighbours = sliding_window_view(np.pad(groups, reach), 2 * reach + 1)
    ordered = np.sort(np.where(neighbours == groups[:, None], windows, np.nan))
    counts = np.isfinite(ordered).sum(axis=1)
    rows = np.arange(len(values))
    return np.asarray((ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2)


def interquartile_mean(values: Array, weights: Array) -> float:
    """The mean of the half of the weight that lies between the quartiles."""
    order = np.argsort(values)[: np.isfinite(values).sum()]
    reached = np.cumsum(weights[order])
    total = weights[order].sum()
    if total == 0:
        return math.nan
    shares = np.diff(reached.clip(total / 4, total * 3 / 4), prepend=total / 4)
    return float(np.average(values[order], weights=shares))


def mean_by_group(values: Array, weights: Array, groups: Array) -> Array:
    """For groups numbered from 0."""
    is_defined = np.isfinite(values)
    sums = np.bincount(groups, np.where(is_defined, values * weights, 0))
    return divide_or_nan(sums, np.bincount(groups, is_defined * weights))


def divide_or_nan(numerators: Array, denominators: Array) -> Array:
    return np.asarray(numerators / np.where(denominators > 0, denominators, np.nan))


def highest(ranks: Array, lengths: Array, total_length: float) -> Array:
    """The indices of the highest ranks, highest first, until their lengths reach the total."""
    order = np.argsort(-ranks, kind="stable")[: np.isfinite(ranks).sum()]
    return order[np.cumsum(lengths[order]) <= total_length]


def group_ends(groups: Array) -> tuple[Array, Array]:
    """The first and the last index of each group. They are sorted, and numbered from 0."""
    counts = np.bincount(groups)
    ends = np.cumsum(counts)
    return ends - counts, ends - 1
