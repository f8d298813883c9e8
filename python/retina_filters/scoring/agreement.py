"""How well two measurements of the same eyes agree. Each is a column of an (n, 2) array."""

import math
from dataclasses import asdict, dataclass

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.scoring.pixels import ratio

TRAITS = ("density", "fractal_dimension", "calibre_px", "tortuosity", "curvature_per_px")
LIMIT_DEVIATIONS = 1.96


@dataclass(frozen=True)
class Agreement:
    """`bias` is the first less the second. Bland and Altman's limits hold 95% of differences."""

    bias: float = math.nan
    lower_limit: float = math.nan
    upper_limit: float = math.nan
    icc: float = math.nan
    correlation: float = math.nan


def defined(pairs: Array) -> Array:
    return np.asarray(pairs[np.isfinite(pairs).all(axis=1)])


def agreement(pairs: Array) -> Agreement:
    """Over the eyes that have both. The ICC is (2,1): two-way, single measures, absolute."""
    first, second = defined(pairs).T
    count = len(first)
    if count < 2:
        return Agreement(bias=ratio(float((first - second).sum()), count))
    bias = float((first - second).mean())
    (first_variance, covariance), (_, second_variance) = np.cov(first, second).tolist()
    difference_variance = max(0, first_variance + second_variance - 2 * covariance)
    margin = LIMIT_DEVIATIONS * math.sqrt(difference_variance)
    # Shrout and Fleiss's mean squares, written out for two raters.
    total = first_variance + second_variance + bias**2 - difference_variance / count
    return Agreement(
        bias=bias,
        lower_limit=bias - margin,
        upper_limit=bias + margin,
        icc=ratio(2 * covariance, total),
        correlation=ratio(covariance, math.sqrt(first_variance * second_variance)),
    )


def agreement_values(pairs: Array) -> dict[str, float]:
    return asdict(agreement(pairs))
