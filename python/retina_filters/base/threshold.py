"""Thresholds."""

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array


def otsu_threshold(values: Array) -> float:
    """Otsu's threshold on 256 bins, as scikit-image places it. Vessels lie above it."""
    low, high = np.float64(values.min()), np.float64(values.max())
    if high - low <= 1e-12 * abs(high):
        return float(high)
    counts, edges = np.histogram(values, 256, (low, high))
    last = _core.otsu(counts)
    return float(edges[last] + edges[last + 1]) / 2
