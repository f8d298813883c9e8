"""The box-counting dimension of a vessel mask."""

import math
from itertools import pairwise

import numpy as np

from retina_filters.base.arrays import Mask

# The field's diameter over the side of a box. Finer boxes would depend on the resolution.
BOXES_ACROSS = (128, 64, 32, 16, 8)


def fractal_dimension(vessels: Mask) -> float:
    """The grid is tied to the field's bounding box, so neither padding nor resizing moves it."""
    side = max(vessels.shape)
    grids = [across for across in BOXES_ACROSS if side >= 2 * across]
    if len(grids) < 3 or not vessels.any():
        return math.nan
    edges = np.rint(np.arange(grids[0] + 1) * side / grids[0]).astype(int)
    bands = np.array([vessels[start:end].any(axis=0) for start, end in pairwise(edges)])
    occupied = np.array([bands[:, start:end].any(axis=1) for start, end in pairwise(edges)])
    counts = [
        occupied.reshape(across, -1, across, grids[0] // across).any(axis=(1, 3)).sum()
        for across in grids
    ]
    return float(np.polyfit(np.log(grids), np.log(counts), 1)[0])
