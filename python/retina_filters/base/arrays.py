"""Names for the kinds of array, and for parts of one."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
FloatImage: TypeAlias = NDArray[np.float32]
Shape: TypeAlias = tuple[int, int]


class Box(NamedTuple):
    """A rectangle of pixels. `bottom` and `right` lie just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> Shape:
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


def shape_of(plane: Array) -> Shape:
    return plane.shape[0], plane.shape[1]


def whole(plane: Array) -> Box:
    return Box(0, 0, *shape_of(plane))


def pixel_grid(plane: Array) -> tuple[FloatImage, FloatImage]:
    """Each pixel's row and column, as arrays that broadcast."""
    height, width = shape_of(plane)
    return np.arange(height, dtype=np.float32)[:, None], np.arange(width, dtype=np.float32)
