"""From a photograph to the inputs of a vessel U-Net. Training shares this code.

Saved models depend on every step here; a change needs a new model format version.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, Box, FloatImage, Mask, Shape, whole
from retina_filters.base.checks import check_float, check_int
from retina_filters.base.grey import GREEN, GreyWeights
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import clear_outside, erode
from retina_filters.base.resample import (
    resample_grey,
    resample_mask,
    resample_photograph,
)
from retina_filters.filters.bank import planned
from retina_filters.filters.clahe import equalise
from retina_filters.filters.enhance import filter_equalised
from retina_filters.filters.sizes import Sizes, bank_for
from retina_filters.models.prepared import Prepared, enlargement, scaled_shape
from retina_filters.photograph.extent import FieldExtent, extent_of
from retina_filters.photograph.scale import field_diameter_of_crop

# A photograph that is enlarged by more than this counts as coarse.
COARSE_FROM = 8 / 7
# Between green and luma, so that a grey copy of either kind looks much like its photograph.
VESSEL_GREY = (0.16, 0.78, 0.06)


@dataclass(frozen=True)
class FieldPreparation(ABC):
    """The field of view at a set size, as planes that each kind chooses.

    Training sees it `diameter` across, give or take its augmentation. Inference lets a photograph
    that has the pixels be up to `magnification` times that, which shows thin vessels better.

    With `coarseness_input`, a last plane tells how far a small photograph was enlarged. People
    draw wider vessels on those. Left to guess that from blur, a network widens them in hazy eyes.
    """

    diameter: int = 1024
    rim: int = 2
    magnification: float = 1.25
    coarseness_input: bool = True

    kind: ClassVar[str]
    plane_names: ClassVar[tuple[str, ...]]

    def __post_init__(self) -> None:
        check_int("diameter", self.diameter, 32, 4096)
        check_float("magnification", self.magnification, 1, 2)
        check_int("rim", self.rim, 0, 64)

    @property
    def channels(self) -> int:
        return len(self.plane_names) + self.coarseness_input

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        extent = extent_of(mask)
        shape = self.working_shape(extent, self.magnification)
        return self.prepare_at(photo, mask, extent.box, shape, threads)

    def prepare_at(
        self, photo: Photograph, mask: Mask, box: Box, shape: Shape, threads: int
    ) -> Prepared:
        levels = self._resampled(photo, box, shape, threads)
        inside = resample_mask(mask, box, shape, threads)
        return Prepared(self.inputs(levels, inside, enlargement(box, shape), threads), inside, box)

    def working_shape(
        self, extent: FieldExtent, magnification: float = 1, field_diameter: float | None = None
    ) -> Shape:
        """The size at which the network sees the extent's box.

        `field_diameter` is that of the whole field, where the extent is a crop of it.
        """
        across = field_diameter or extent.assumed_diameter
        return scaled_shape(extent.box, self._scale(across, magnification))

    def field_diameter(
        self, extent: FieldExtent, probability_at: Callable[[float], FloatImage]
    ) -> float | None:
        """For a crop this comes from its vessels, which `probability_at` maps at a given scale."""
        if not extent.is_crop:
            return extent.diameter
        least = extent.assumed_diameter
        max_scale = self._scale(least, self.magnification)
        return field_diameter_of_crop(extent.diameter, least, max_scale, probability_at)

    def _scale(self, across: float, magnification: float) -> float:
        return min(max(self.diameter, across), magnification * self.diameter) / across

    def inputs(self, levels: Array, mask: Mask, enlarged: float, threads: int) -> FloatImage:
        """From 16-bit levels that were `enlarged` that many times, to reach the working size."""
        trusted = erode(mask, self.rim)
        planes = np.empty((self.channels, *mask.shape), np.float32)
        self._fill(planes[: len(self.plane_names)], levels, trusted, threads)
        if self.coarseness_input:
            planes[-1] = 2 * np.log(max(1, enlarged / COARSE_FROM))
            clear_outside(planes[-1], trusted, threads)
        return np.moveaxis(planes, 0, -1)

    def _resampled(self, photo: Photograph, box: Box, shape: Shape, threads: int) -> Array:
        return resample_photograph(photo, box, shape, threads)

    @abstractmethod
    def _fill(self, planes: FloatImage, levels: Array, trusted: Mask, threads: int) -> None: ...


class ContrastPreparation(FieldPreparation):
    """The local contrast of one grey.

    From colour a network learns which data set a photograph is like, and then draws as wide as
    that set's observer did.
    """

    kind = "contrast"
    plane_names = ("grey",)

    def _resampled(self, photo: Photograph, box: Box, shape: Shape, threads: int) -> Array:
        return resample_grey(photo, VESSEL_GREY, box, shape, threads)

    def _fill(self, planes: FloatImage, levels: Array, trusted: Mask, threads: int) -> None:
        _core.log_contrast(planes, _as_vessel_grey(levels, threads), trusted, threads)


@dataclass(frozen=True)
class EnhancedPreparation(FieldPreparation):
    """f_en comes first, from a bank of these `sizes`."""

    sizes: Sizes = Sizes(1.4, 3.5, 3, 27, 21)  # noqa: RUF009

    def _enhance(
        self, out: FloatImage, rgb: Array, trusted: Mask, grey: GreyWeights, threads: int
    ) -> None:
        equalised = equalise(Photograph(rgb, False), trusted, grey, threads)
        bank = planned(bank_for(self.sizes))
        np.multiply(filter_equalised(equalised, trusted, bank, 0, threads), 4, out=out)


class ColourPreparation(EnhancedPreparation):
    """With the contrast of red, green and blue."""

    kind = "colour"
    plane_names = ("enhanced", "red", "green", "blue")

    def _fill(self, planes: FloatImage, levels: Array, trusted: Mask, threads: int) -> None:
        self._enhance(planes[0], levels, trusted, GREEN, threads)
        _core.log_contrast(planes[1:], levels, trusted, threads)


class GreyPreparation(EnhancedPreparation):
    """With the contrast of one grey."""

    kind = "grey"
    plane_names = ("enhanced", "grey")

    def _fill(self, planes: FloatImage, levels: Array, trusted: Mask, threads: int) -> None:
        self._enhance(planes[0], levels, trusted, VESSEL_GREY, threads)
        _core.log_contrast(planes[1], _as_vessel_grey(levels, threads), trusted, threads)


def _as_vessel_grey(levels: Array, threads: int) -> Array:
    if levels.ndim == 2:
        return levels
    photo = Photograph(levels, False)
    return resample_grey(photo, VESSEL_GREY, whole(levels), photo.shape, threads)
