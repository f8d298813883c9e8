"""From a photograph to a network's inputs, and from its output back. Training shares this code.

Saved models depend on every step here; a change needs a new model format version.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, Box, FloatImage, Mask, Shape, shape_of, whole
from retina_filters.base.checks import check_choice, check_float, check_int
from retina_filters.base.grey import GREEN, LUMA, GreyWeights
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import erode
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.filters.bank import planned
from retina_filters.filters.clahe import equalise
from retina_filters.filters.enhance import filter_equalised
from retina_filters.filters.sizes import Sizes, bank_for
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.scale import field_diameter_of_crop

# A photograph that is enlarged by more than this counts as coarse.
COARSE_FROM = 8 / 7
# Between green and luma, so that a grey copy of either kind looks much like its photograph.
VESSEL_GREY = (0.16, 0.78, 0.06)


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
        probability = np.zeros(mask.shape, np.float32)
        _core.resample_plane(output, whole(self.mask), probability, self.box, threads)
        _core.clip_inside(probability, mask, threads)
        return probability


@dataclass(frozen=True)
class FieldPreparation(ABC):
    """The field of view at a set size: f_en, then planes of local contrast.

    Training sees it `diameter` across, give or take its augmentation. Inference lets a photograph
    that has the pixels be up to `magnification` times that, which shows thin vessels better.

    With `coarseness_input`, a last plane tells how far a small photograph was enlarged. People
    draw wider vessels on those. Left to guess that from blur, a network widens them in hazy eyes.
    """

    diameter: int = 1024
    sizes: Sizes = Sizes(1.4, 3.5, 3, 27, 21)  # noqa: RUF009
    rim: int = 2
    magnification: float = 1.25
    coarseness_input: bool = True

    kind: ClassVar[str]
    enhanced_grey: ClassVar[GreyWeights]
    contrast_planes: ClassVar[int]

    def __post_init__(self) -> None:
        check_int("diameter", self.diameter, 32, 4096)
        check_float("magnification", self.magnification, 1, 2)
        check_int("rim", self.rim, 0, 64)

    @property
    def channels(self) -> int:
        return 1 + self.contrast_planes + self.coarseness_input

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        return self.prepare_at(photo, mask, *self.placement(mask, self.magnification), threads)

    def prepare_at(
        self, photo: Photograph, mask: Mask, box: Box, shape: Shape, threads: int
    ) -> Prepared:
        rgb = resample_photograph(photo, box, shape, threads)
        inside = resample_mask(mask, box, shape, threads)
        inputs = self.inputs(Photograph(rgb, False), inside, enlargement(box, shape), threads)
        return Prepared(inputs, inside, box)

    def placement(
        self, mask: Mask, magnification: float = 1, field_diameter: float | None = None
    ) -> tuple[Box, Shape]:
        """The part of the photograph that the network sees, and at what size.

        `field_diameter` is that of the whole field, where `mask` is a crop of it.
        """
        extent = extent_of(mask)
        across = field_diameter or extent.assumed_diameter
        return extent.box, scaled_shape(extent.box, self._scale(across, magnification))

    def field_diameter(
        self, mask: Mask, probability_at: Callable[[float], FloatImage]
    ) -> float | None:
        """For a crop this comes from its vessels, which `probability_at` maps at a given scale."""
        extent = extent_of(mask)
        if not extent.is_crop:
            return extent.diameter
        least = extent.assumed_diameter
        max_scale = self._scale(least, self.magnification)
        return field_diameter_of_crop(extent.diameter, least, max_scale, probability_at)

    def _scale(self, across: float, magnification: float) -> float:
        return min(max(self.diameter, across), magnification * self.diameter) / across

    def inputs(self, photo: Photograph, mask: Mask, enlarged: float, threads: int) -> FloatImage:
        """From 16-bit RGB that was `enlarged` that many times, to reach the working size."""
        trusted = erode(mask, self.rim)
        equalised = equalise(photo, trusted, self.enhanced_grey, threads)
        enhanced = filter_equalised(equalised, trusted, planned(bank_for(self.sizes)), 0, threads)
        planes = np.empty((self.channels, *mask.shape), np.float32)
        np.multiply(enhanced, 4, out=planes[0])
        planes[1 : 1 + self.contrast_planes] = self._contrast(photo, trusted, threads)
        if self.coarseness_input:
            coarseness = np.float32(2 * np.log(max(1, enlarged / COARSE_FROM)))
            np.multiply(trusted, coarseness, out=planes[-1])
        return np.moveaxis(planes, 0, -1)

    @abstractmethod
    def _contrast(self, photo: Photograph, trusted: Mask, threads: int) -> FloatImage: ...


class ColourPreparation(FieldPreparation):
    """With the contrast of red, green and blue."""

    kind = "colour"
    enhanced_grey = GREEN
    contrast_planes = 3

    def _contrast(self, photo: Photograph, trusted: Mask, threads: int) -> FloatImage:
        return _core.log_contrast(photo.pixels, trusted, threads)


class GreyPreparation(FieldPreparation):
    """With the contrast of one grey.

    From colour a network learns which data set a photograph is like, and then draws as wide as
    that set's observer did.
    """

    kind = "grey"
    enhanced_grey = VESSEL_GREY
    contrast_planes = 1

    def _contrast(self, photo: Photograph, trusted: Mask, threads: int) -> FloatImage:
        return _core.grey_log_contrast(photo.pixels, VESSEL_GREY, trusted, threads)[None]


def scaled_shape(box: Box, scale: float) -> Shape:
    height, width = (max(1, round(side * scale)) for side in box.shape)
    return height, width


def enlargement(box: Box, shape: Shape) -> float:
    return max(shape) / max(box.shape)


@dataclass(frozen=True)
class PaperPreparation:
    """Dharmawan et al. 2019: f_en of the whole frame, or f_CLAHE for their comparison arm."""

    sizes: Sizes
    source: str = "enhanced"
    reduction: int = 1
    rim: int = 2

    kind = "paper"
    channels = 1

    def __post_init__(self) -> None:
        check_choice("source", self.source, ["enhanced", "clahe"])
        check_int("reduction", self.reduction, 1, 64)
        check_int("rim", self.rim, 0, 64)

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        equalised = equalise(photo, mask, LUMA, threads)
        if self.source == "clahe":
            plane = np.divide(equalised, 255, dtype=np.float32)
        else:
            plane = filter_equalised(
                equalised, mask, planned(bank_for(self.sizes)), self.rim, threads
            )
        box = whole(mask)
        height, width = (max(1, round(side / self.reduction)) for side in mask.shape)
        inside = resample_mask(mask, box, (height, width), threads)
        return Prepared(
            resample_plane(plane, box, (height, width), threads)[..., None], inside, box
        )


@dataclass(frozen=True)
class AnatomyPreparation:
    """The field of view `diameter` across: the contrast of red, green and blue, and the vessels."""

    diameter: int
    vessel_input: bool = False

    kind = "anatomy"

    def __post_init__(self) -> None:
        check_int("diameter", self.diameter, 32, 4096)

    @property
    def channels(self) -> int:
        return 3 + self.vessel_input

    def prepare(
        self, photo: Photograph, mask: Mask, threads: int, vessels: Mask | None = None
    ) -> Prepared:
        extent = extent_of(mask)
        box, shape = extent.box, scaled_shape(extent.box, self.diameter / extent.diameter)
        inside = resample_mask(mask, box, shape, threads)
        coverage = None if vessels is None else resample_plane(vessels, box, shape, threads)
        rgb = resample_photograph(photo, box, shape, threads)
        return Prepared(self.inputs(rgb, inside, coverage, threads), inside, box)

    def inputs(
        self, rgb: Array, mask: Mask, vessels: FloatImage | None, threads: int
    ) -> FloatImage:
        """From 16-bit RGB, and the share of each pixel that is vessel."""
        planes = list(_core.log_contrast(rgb, erode(mask, 1), threads))
        if self.vessel_input:
            assert vessels is not None
            planes.append(vessels.clip(0, 1) * np.float32(2))
        return np.moveaxis(np.stack(planes), 0, -1)


Preparation: TypeAlias = FieldPreparation | PaperPreparation | AnatomyPreparation
PREPARATIONS: dict[str, type[Preparation]] = {
    one.kind: one
    for one in (GreyPreparation, ColourPreparation, PaperPreparation, AnatomyPreparation)
}
