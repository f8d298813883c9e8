"""Primitives on masks. Discs are x² + y² ≤ radius², and components are 8-connected."""

from __future__ import annotations

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import Box, FloatImage, Mask
from retina_filters.base.image_rule import as_mask


def skeletonize(mask: ArrayLike) -> Mask:
    """Thin an (H, W) mask to lines one pixel wide, keeping its components and its holes.

    This is Guo and Hall's thinning, equal to `skimage.morphology.thin` pixel for pixel.

    Parameters
    ----------
    mask : (H, W) mask
        bool, or 0 and one other value.

    Returns
    -------
    (H, W) bool array
        True on the centre lines.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> mask = np.zeros((5, 7), bool)
    >>> mask[1:4] = True
    >>> np.argwhere(rf.skeletonize(mask)).tolist()
    [[2, 1], [2, 2], [2, 3], [2, 4], [2, 5]]
    """
    return _core.skeletonize(as_mask(mask))


def bounding_box(mask: Mask) -> tuple[Box, int]:
    """The smallest box that holds the mask, and the mask's area."""
    found = _core.extent(mask)
    return Box(found.top, found.left, found.bottom, found.right), found.area


def dilate(mask: Mask, radius: int) -> Mask:
    return _core.dilate(mask, radius)


def erode(mask: Mask, radius: int) -> Mask:
    """The frame's edge erodes nothing."""
    return _core.erode(mask, radius)


def without_islands(mask: Mask, min_area: int) -> Mask:
    return _core.without_islands(mask, min_area)


def clear_outside(plane: FloatImage, mask: Mask, threads: int) -> None:
    _core.clear_outside(plane, mask, threads)


def largest_solid(mask: Mask) -> Mask:
    """The largest 4-connected component, with its holes filled."""
    return _core.largest_solid(mask)
