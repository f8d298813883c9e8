"""Resizing planes: by area when shrinking, cubic when growing."""

from typing import TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.image import FloatImage, Mask

Box: TypeAlias = tuple[int, int, int, int]  # top, left, bottom, right
Shape: TypeAlias = tuple[int, int]


def shape_of(plane: Mask | FloatImage) -> Shape:
    return plane.shape[0], plane.shape[1]


def whole(plane: Mask | FloatImage) -> Box:
    return 0, 0, *shape_of(plane)


def resized(plane: Mask | FloatImage, box: Box, shape: Shape, threads: int) -> FloatImage:
    result = np.empty(shape, np.float32)
    _core.resample_plane(plane.astype(np.float32, copy=False), box, result, whole(result), threads)
    return result
