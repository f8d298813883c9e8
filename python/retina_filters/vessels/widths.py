"""Vessel widths from the photograph, less its own blur."""

import math
from dataclasses import dataclass

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.photograph.field import Field
from retina_filters.vessels.statistics import highest, running_median

# In diameters of the field:
PROFILE_LENGTH = 0.006  # along the vessel
TYPICAL_BLUR = 0.0015
BLUR_SITES_LENGTH = 4  # the widest vessels tell the blur best

BLUR_SITES = 250
BLUR_ROUNDS = 2
MIN_BLUR_PX = 0.3  # that of the pixels' own area
NEIGHBOURS = 3  # points each way, over which a width is steadied


@dataclass(frozen=True)
class Widths:
    """For each point of the centre lines; NaN where the photograph shows no vessel to measure."""

    width_px: Array
    contrast: Array
    signal_to_noise: Array
    blur_px: float


def fit_widths(
    photo: Photograph, vessels: Mask, field: Field, points: Array, threads: int
) -> Widths:
    """One profile can hardly tell width from blur, so the blur is found first, from many."""
    diameter = field.working_diameter
    guesses = running_median(points["mask_width_px"], points["vessel"], NEIGHBOURS)
    guesses[np.isnan(points["mask_width_px"])] = np.nan
    places = [points[name] for name in ("row", "column", "tangent_row", "tangent_column")]

    def fit(chosen: Array, blur: float, *, fits_blur: bool) -> Array:
        sites = np.column_stack([*places, guesses, np.full(len(points), blur)])[chosen]
        length = PROFILE_LENGTH * diameter
        return _core.fit_widths(photo, vessels, field.mask, sites, length, fits_blur, threads)

    widths, contrasts, clarity = np.full((3, len(points)), np.nan)
    widest = np.sort(highest(guesses, points["length_px"], BLUR_SITES_LENGTH * diameter))
    blur = TYPICAL_BLUR * diameter
    for _ in range(BLUR_ROUNDS):
        fits = fit(widest[:: 1 + len(widest) // BLUR_SITES], blur, fits_blur=True)
        fits = fits[np.isfinite(fits["blur"])]
        if len(fits) == 0:
            return Widths(widths, contrasts, clarity, math.nan)
        blur = max(MIN_BLUR_PX, float(np.median(fits["blur"])))

    chosen = np.flatnonzero(np.isfinite(guesses))
    fits = fit(chosen, blur, fits_blur=False)
    is_vessel = fits["contrast"] < 0 if field.bright_vessels else fits["contrast"] > 0
    widths[chosen[is_vessel]] = fits["width"][is_vessel]
    contrasts[chosen[is_vessel]] = abs(fits["contrast"][is_vessel])
    clarity[chosen[is_vessel]] = fits["signal_to_noise"][is_vessel]
    return Widths(widths, contrasts, clarity, blur)
