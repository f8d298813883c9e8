"""Vessel enhancement: Dharmawan et al. 2019, equations 1, 11 and 12."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.bank import FilterBank, planned
from retina_filters.checks import one_of, truth_value
from retina_filters.clahe import CLIP, TILES
from retina_filters.dolph_chebyshev import dolph_chebyshev_bank
from retina_filters.fov import FovLike, diameter, given_or_detected
from retina_filters.image import FloatImage, Mask, Photograph, as_photograph
from retina_filters.runtime import thread_count

LUMA = (0.299, 0.587, 0.114)
GREEN = (0.0, 1.0, 0.0)


@dataclass(frozen=True)
class Sizes:
    """A Dolph-Chebyshev bank with evenly spaced scales."""

    smallest: float
    largest: float
    scales: int
    width: float
    length: float


PRESETS = {
    "drive": Sizes(1, 3, 5, 17, 11),
    "stare": Sizes(1, 3, 5, 17, 11),
    "hrf": Sizes(5, 9, 7, 51, 33),
}


def enhance(
    img: ArrayLike,
    *,
    fov: FovLike | None = None,
    preset: str | None = None,
    bank: FilterBank | None = None,
    bright_vessels: bool = False,
    threads: int | None = None,
) -> FloatImage:
    """Deepen the vessels of a fundus photograph: f_en = f_CLAHE − f_b (equation 1).

    Parameters
    ----------
    img : (H, W), (H, W, 3) or (H, W, 4) array
        Grey, RGB or RGBA. uint8 and uint16 span their type's range, uint16 that stays at or
        below 4095 is 12-bit, and floats span 0-1.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given.
    preset : {"drive", "stare", "hrf"}, optional
        The paper's scales for that data set, on luma. The default takes the green channel, and
        scales that follow the diameter of the field of view.
    bank : FilterBank, optional
        Kernels of your own, which should answer to dark lines. Not with `preset`.
    bright_vessels : bool
        For angiograms and the like. The picture is inverted first, so the result looks as usual.
    threads : int, optional
        The result is the same to the bit for any number.

    Returns
    -------
    (H, W) float32 array in [0, 1]
        Vessels are dark. It is 0 outside the field of view.
    """
    return _filter(img, fov, preset, bank, bright_vessels, threads, subtract=True)


def vessel_response(
    img: ArrayLike,
    *,
    fov: FovLike | None = None,
    preset: str | None = None,
    bank: FilterBank | None = None,
    bright_vessels: bool = False,
    threads: int | None = None,
) -> FloatImage:
    """The matched filter's response f_b to the equalised photograph (equations 11 and 12).

    The parameters are those of `enhance`.

    Returns
    -------
    (H, W) float32 array
        A contrast in 0-1 units: vessels are bright, and bright lesions may be negative.
        It is 0 outside the field of view.
    """
    return _filter(img, fov, preset, bank, bright_vessels, threads, subtract=False)


def growth_for(field_diameter: int | None) -> float:
    """How much larger than in a 600-pixel field sizes should be. Full proportion scores worse."""
    growth = 1.0 if field_diameter is None else (field_diameter / 600) ** 0.65
    # Steps of 9% let the photographs of one camera share a bank.
    return min(max(0.75, 2 ** (round(8 * math.log2(growth)) / 8)), 9)


def default_sizes(field_diameter: int | None) -> Sizes:
    growth = growth_for(field_diameter)
    return Sizes(growth, 2.5 * growth, 3, 21 * growth, 16 * growth)


@functools.lru_cache(maxsize=32)
def bank_for(sizes: Sizes) -> FilterBank:
    scales = np.linspace(sizes.smallest, sizes.largest, sizes.scales)
    return dolph_chebyshev_bank(scales, sizes.width, sizes.length)


def rim_width(field_diameter: int | None) -> int:
    """Pixels inside the border that the aperture's blur darkens."""
    return 0 if field_diameter is None else 1 + round(field_diameter / 500)


def equalise(
    photo: Photograph,
    mask: Mask,
    weights: tuple[float, float, float],
    threads: int,
    *,
    invert: bool = False,
) -> NDArray[np.uint8]:
    """f_CLAHE, in 8 bits."""
    grey = _core.to_grey(photo, weights, threads)
    if invert:
        np.invert(grey, out=grey)
    _core.clahe(grey, mask, CLIP, TILES, threads)
    return grey


def _filter(
    img: ArrayLike,
    fov: FovLike | None,
    preset: str | None,
    bank: FilterBank | None,
    bright_vessels: bool,
    threads: int | None,
    *,
    subtract: bool,
) -> FloatImage:
    if preset is not None:
        if bank is not None:
            raise ValueError(f"give preset or bank, not both; got preset={preset!r} and {bank!r}")
        bank = bank_for(PRESETS[one_of("preset", preset, PRESETS)])
    bright_vessels = truth_value("bright_vessels", bright_vessels)
    threads = thread_count(threads)
    photo = as_photograph(img)
    mask = given_or_detected(fov, photo, threads).mask
    across = diameter(mask)
    kernels = planned(bank_for(default_sizes(across)) if bank is None else bank)

    equalised = equalise(photo, mask, LUMA if preset else GREEN, threads, invert=bright_vessels)
    return filter_equalised(equalised, mask, kernels, rim_width(across), threads, subtract=subtract)


def filter_equalised(
    equalised: NDArray[np.uint8],
    mask: Mask,
    kernels: _core.Bank,
    rim: int,
    threads: int,
    *,
    subtract: bool = True,
) -> FloatImage:
    """f_en from f_CLAHE, or f_b without `subtract`."""
    filled = equalised.copy()
    _core.fill_surround(filled, mask, rim, kernels.radius)
    response = kernels.respond(filled, mask, threads)
    _core.finish_response(response, equalised if subtract else None, mask, threads)
    return response
