"""The correlation dimension of a vessel mask."""

import math
from itertools import pairwise

import numpy as np

from retina_filters.base.arrays import Array, Mask

# The field's diameter over the side of a box. Finer boxes would depend on the resolution.
BOXES_ACROSS = (128, 64, 32, 16, 8, 4, 2)
MIN_BOX_SIDE = 2
MIN_GRIDS = 5


def fractal_dimension(vessels: Mask) -> float:
    """How fast the chance that two vessel pixels share a box falls as the boxes shrink.

    Counting the occupied boxes instead would give the faintest twig the weight of a trunk. The
    grid is tied to the field's bounding box, so neither padding nor resizing moves it.
    """
    side = max(vessels.shape)
    grids = [across for across in BOXES_ACROSS if side >= MIN_BOX_SIDE * across]
    if len(grids) < MIN_GRIDS or not vessels.any():
        return math.nan
    spans = list(pairwise(np.rint(np.arange(grids[0] + 1) * side / grids[0]).astype(int)))
    count_type = np.min_scalar_type(side // grids[0] + 1)  # bytes are summed fastest
    pixels = vessels.view(np.uint8)
    bands = np.array([pixels[start:end].sum(axis=0, dtype=count_type) for start, end in spans])
    finest = np.array([bands[:, start:end].sum(axis=1) for start, end in spans])
    chances = [
        _chance_to_share(finest.reshape(across, -1, across, grids[0] // across).sum(axis=(1, 3)))
        for across in grids
    ]
    return -float(np.polyfit(np.log(grids), np.log(chances), 1)[0])


def _chance_to_share(counts: Array) -> float:
    return float(np.square(counts / counts.sum()).sum())
