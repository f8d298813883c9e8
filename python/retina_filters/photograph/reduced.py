"""A field of view at one small size, on which quality is judged whatever the camera."""

import numpy as np

from retina_filters.base.arrays import FloatImage, Mask, whole
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import erode
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.photograph.field import Field

REDUCED_DIAMETER = 320
RIM_WIDTH = 5  # reduced pixels, which the aperture's own edge would fill with detail
DARKEST = 0.04  # keeps noise in the dark from counting as contrast


class ReducedField:
    """`fine` and `coarse` are what log green loses at a half and at an eighth of the size.

    `vessels` is the share of each pixel that the mask covers. The colours and
    `fine_sizes` are of the pixels inside alone.
    """

    def __init__(self, photo: Photograph, field: Field, vessels: Mask | None, threads: int) -> None:
        box, scale = field.extent.box, min(1, REDUCED_DIAMETER / field.scale)
        height, width = (2 * max(1, round(side * scale / 2)) for side in box.shape)
        self.shape = height, width
        inside = erode(resample_mask(field.mask, box, self.shape, threads), RIM_WIDTH)
        self.inside = inside if inside.any() else np.ones_like(inside)
        rgb = resample_photograph(photo, box, self.shape, threads) / np.float32(65535)
        # Of the pixels inside.
        self.red, self.green, self.blue = (rgb[..., channel][self.inside] for channel in range(3))
        self.log_green = np.log(rgb[..., 1] + np.float32(DARKEST))
        self.fine, self.coarse = self._detail(2), self._detail(8)
        self.fine_sizes = abs(self.fine[self.inside])
        self.vessels = np.zeros(self.shape, np.float32)
        if vessels is not None:
            self.vessels = resample_plane(vessels, box, self.shape, threads) * self.inside

    def _detail(self, factor: int) -> FloatImage:
        """What a reduction by that factor would take away from log green."""
        plane = self.log_green
        height, width = (max(1, side // factor) for side in self.shape)
        small = resample_plane(plane, whole(plane), (height, width), 1)
        return plane - resample_plane(small, whole(small), self.shape, 1)
