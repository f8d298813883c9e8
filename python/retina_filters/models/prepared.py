"""A network's inputs, and the way between them and their photograph.

Saved models depend on every step here; a change needs a new model format version.
"""

from dataclasses import dataclass

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, Box, FloatImage, Mask, Shape, shape_of
from retina_filters.base.resample import (
    resample_plane,
)


@dataclass(frozen=True)
class Prepared:
    """(h, w, channels) inputs and their field of view, which show `box` of the photograph."""

    inputs: FloatImage
    mask: Mask
    box: Box

    @property
    def enlargement(self) -> float:
        return enlargement(self.box, shape_of(self.mask))

    def to_photograph(self, row: float, column: float) -> tuple[float, float]:
        down, across = np.divide(self.box.shape, self.mask.shape).tolist()
        return self.box.top + (row + 0.5) * down - 0.5, self.box.left + (
            column + 0.5
        ) * across - 0.5

    def from_photograph(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        down, across = np.divide(self.mask.shape, self.box.shape)
        return (rows - self.box.top + 0.5) * down - 0.5, (
            columns - self.box.left + 0.5
        ) * across - 0.5

    def shrink(self, plane: Mask | FloatImage, threads: int) -> FloatImage:
        """Bring a label to the inputs' size."""
        return resample_plane(plane, self.box, shape_of(self.mask), threads).clip(0, 1)

    def restore(self, output: FloatImage, mask: Mask, threads: int) -> FloatImage:
        """Bring a probability map to the photograph's size, with 0 outside its field of view."""
        return _core.restore_map(output, self.box, mask, threads)


def scaled_shape(box: Box, scale: float) -> Shape:
    height, width = (max(1, round(side * scale)) for side in box.shape)
    return height, width


def enlargement(box: Box, shape: Shape) -> float:
    return max(shape) / max(box.shape)
