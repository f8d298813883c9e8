"""From a photograph to a network's inputs, and from its output back. Training shares this code.

Saved models depend on every step here; a change needs a new model format version.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.bank import planned
from retina_filters.checks import one_of, real_number, whole_number
from retina_filters.enhance import GREEN, LUMA, Sizes, bank_for, equalise, filter_equalised
from retina_filters.image import FloatImage, Mask, Photograph
from retina_filters.resample import Box, Shape, resized, shape_of, whole

# The field of view that a crop is taken to come from, at the least.
SMALLEST_CROPPED_FIELD = 640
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
        return resized(plane, self.box, shape_of(self.mask), threads).clip(0, 1)

    def restore(self, output: FloatImage, mask: Mask, threads: int) -> FloatImage:
        """Bring a probability map to the photograph's size, with 0 outside its field of view."""
        probability = np.zeros(mask.shape, np.float32)
        _core.resample_plane(output, whole(self.mask), probability, self.box, threads)
        probability.clip(0, 1, out=probability)
        _core.finish_response(probability, None, mask, threads)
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
        whole_number("diameter", self.diameter, 32, 4096)
        real_number("magnification", self.magnification, 1, 2)
        whole_number("rim", self.rim, 0, 64)

    @property
    def channels(self) -> int:
        return 5 if self.coarseness_input else 4

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        box, shape = self.placement(mask, self.magnification)
        rgb = _core.resample_photograph(photo, box, shape, threads)
        inside = _core.resample_mask(mask, box, shape, threads)
        inputs = self.inputs(Photograph(rgb, False), inside, enlargement(box, shape), threads)
        return Prepared(inputs, inside, box)

    def placement(self, mask: Mask, magnification: float = 1) -> tuple[Box, Shape]:
        """The part of the photograph that the network sees, and at what size."""
        top, left, bottom, right, _ = _core.bounds(mask)
        height, width = bottom - top, right - left
        across = max(height, width)
        if mask[[0, 0, -1, -1], [0, -1, 0, -1]].any():  # a crop, which hides the field's size
            across = max(across, SMALLEST_CROPPED_FIELD)
        scale = min(max(self.diameter, across), magnification * self.diameter) / across
        return (top, left, bottom, right), (
            max(1, round(height * scale)),
            max(1, round(width * scale)),
        )

    def inputs(self, photo: Photograph, mask: Mask, enlarged: float, threads: int) -> FloatImage:
        """From 16-bit RGB that was `enlarged` that many times, to reach the working size."""
        trusted = _core.erode(mask, self.rim)
        equalised = equalise(photo, trusted, GREEN, threads)
        enhanced = filter_equalised(equalised, trusted, planned(bank_for(self.sizes)), 0, threads)
        contrast = _core.log_contrast(photo.pixels, trusted, threads)
        planes = [enhanced * np.float32(4), *contrast]
        if self.coarseness_input:
            planes.append(trusted * np.float32(2 * np.log(max(1, enlarged / COARSE_FROM))))
        return np.stack(planes, axis=-1)


def enlargement(box: Box, shape: Shape) -> float:
    top, left, bottom, right = box
    return max(shape) / max(bottom - top, right - left)


@dataclass(frozen=True)
class PaperPreparation:
    """Dharmawan et al. 2019: f_en of the whole frame, or f_CLAHE for their comparison arm."""

    sizes: Sizes
    source: str = "enhanced"
    reduction: int = 1
    rim: int = 2

    channels = 1

    def __post_init__(self) -> None:
        one_of("source", self.source, ["enhanced", "clahe"])
        whole_number("reduction", self.reduction, 1, 64)
        whole_number("rim", self.rim, 0, 64)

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
        inside = _core.resample_mask(mask, box, (height, width), threads)
        return Prepared(resized(plane, box, (height, width), threads)[..., None], inside, box)


Preparation: TypeAlias = ColourPreparation | PaperPreparation
