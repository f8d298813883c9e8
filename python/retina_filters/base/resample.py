"""Resizing: by area when shrinking, cubic when growing."""

import numpy as np
from numpy.typing import NDArray

from retina_filters import _core
from retina_filters.base.arrays import Box, FloatImage, Mask, Shape
from retina_filters.base.grey import GreyWeights
from retina_filters.base.image_rule import Photograph


def resample_plane(plane: Mask | FloatImage, box: Box, shape: Shape, threads: int) -> FloatImage:
    """A mask gives the share of each new pixel that it covers."""
    if plane.dtype == np.bool_:
        return _core.mask_coverage(plane.astype(bool, copy=False), box, shape, threads)
    return _core.resample_plane(plane.astype(np.float32, copy=False), box, shape, threads)


def resample_photograph(
    photo: Photograph, box: Box, shape: Shape, threads: int
) -> NDArray[np.uint16]:
    """(height, width, 3) levels from 0 to 65535, whatever the photograph's type."""
    return _core.resample_photograph(photo, box, shape, threads)


def resample_grey(
    photo: Photograph, weights: GreyWeights, box: Box, shape: Shape, threads: int
) -> NDArray[np.uint16]:
    """The weighted sum of the colours, as levels from 0 to 65535."""
    return _core.resample_grey(photo, weights, box, shape, threads)


def resample_mask(mask: Mask, box: Box, shape: Shape, threads: int) -> Mask:
    """The new pixels that are more than half inside."""
    return _core.resample_mask(mask, box, shape, threads)
