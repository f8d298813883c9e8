"""From a photograph to a network's inputs, and from its output back. Training shares this code.

Saved models depend on every step here; a change needs a new model format version.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Box, FloatImage, Mask, Shape, shape_of, whole
from retina_filters.base.checks import check_choice, check_float, check_int
from retina_filters.base.grey import GREEN, LUMA
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import clear_outside, erode
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.filters.bank import planned
from retina_filters.filters.clahe import equalise
from retina_filters.filters.enhance import filter_equalised
from retina_filters.filters.sizes import Sizes, bank_for
from retina_filters.photograph.extent import extent_of

# A photograph that is enlarged by more than this counts as coarse. No training photograph does.
COARSE_FROM = 8 / 7


@dataclass(frozen=True)
class Prepared:
    """(h, w, channels) inputs and their field of view, which show `box` of the photograph."""

    inputs: FloatImage
    mask: Mask
    box: Box

    def shrink(self, plane: Mask | FloatImage, threads: int) -> FloatImage:
        """Bring a label to the inputs' size."""
        return resample_plane(plane, self.box, shape_of(self.mask), threads).clip(0, 1)

    def restore(self, output: FloatImage, mask: Mask, threads: int) -> FloatImage:
        """Bring a probability map to the photograph's size, with 0 outside its field of view."""
        probability = np.zeros(mask.shape, np.float32)
        _core.resample_plane(output, whole(self.mask), probability, self.box, threads)
        probability.clip(0, 1, out=probability)
        clear_outside(probability, mask, threads)
        return probability


@dataclass(frozen=True)
class ColourPreparation:
    """The field of view at a set size: f_en, and the local contrast of red, green and blue.

    Training sees it `diameter` across, give or take its augmentation. Inference lets a photograph
    that has the pixels be up to `magnification` times that, which shows thin vessels better.

    With `coarseness_input`, a fifth plane tells how far a small photograph was enlarged. People
    draw wider vessels on those. Left to guess that from blur, a network widens them in hazy eyes.
    """

    diameter: int = 1024
    sizes: Sizes = Sizes(1.4, 3.5, 3, 27, 21)  # noqa: RUF009
    rim: int = 2
    magnification: float = 1.25
    coarseness_input: bool = True

    def __post_init__(self) -> None:
        check_int("diameter", self.diameter, 32, 4096)
        check_float("magnification", self.magnification, 1, 2)
        check_int("rim", self.rim, 0, 64)

    @property
    def channels(self) -> int:
        return 5 if self.coarseness_input else 4

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        box, shape = self.placement(mask, self.magnification)
        rgb = resample_photograph(photo, box, shape, threads)
        inside = resample_mask(mask, box, shape, threads)
        inputs = self.inputs(Photograph(rgb, False), inside, enlargement(box, shape), threads)
        return Prepared(inputs, inside, box)

    def placement(self, mask: Mask, magnification: float = 1) -> tuple[Box, Shape]:
        """The part of the photograph that the network sees, and at what size."""
        extent = extent_of(mask)
        across = extent.assumed_diameter
        scale = min(max(self.diameter, across), magnification * self.diameter) / across
        height, width = (max(1, round(side * scale)) for side in extent.box.shape)
        return extent.box, (height, width)

    def inputs(self, photo: Photograph, mask: Mask, enlarged: float, threads: int) -> FloatImage:
        """From 16-bit RGB that was `enlarged` that many times, to reach the working size."""
        trusted = erode(mask, self.rim)
        equalised = equalise(photo, trusted, GREEN, threads)
        enhanced = filter_equalised(equalised, trusted, planned(bank_for(self.sizes)), 0, threads)
        contrast = _core.log_contrast(photo.pixels, trusted, threads)
        planes = [enhanced * np.float32(4), *contrast]
        if self.coarseness_input:
            planes.append(trusted * np.float32(2 * np.log(max(1, enlarged / COARSE_FROM))))
        return np.stack(planes, axis=-1)


def enlargement(box: Box, shape: Shape) -> float:
    return max(shape) / max(box.shape)


@dataclass(frozen=True)
class PaperPreparation:
    """Dharmawan et al. 2019: f_en of the whole frame, or f_CLAHE for their comparison arm."""

    sizes: Sizes
    source: str = "enhanced"
    reduction: int = 1
    rim: int = 2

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


Preparation: TypeAlias = ColourPreparation | PaperPreparation
