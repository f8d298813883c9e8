"""The second paper's preparation and its three enhancements. Sizes follow the field's diameter."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from retina_filters import _core
from retina_filters.bank import FilterBank, planned
from retina_filters.enhance import equalise, growth_for, rim_width
from retina_filters.fov import diameter
from retina_filters.frangi import frangi
from retina_filters.image import FloatImage, Mask, Photograph
from retina_filters.matched import gabor_bank, gaussian_bank
from retina_filters.opening import top_hat

ENHANCEMENTS = ("gabor", "gaussian", "frangi")
WEIGHTS = (0.1, 0.7, 0.2)
# In pixels, for a field 600 across.
REFLECTED, REFLEX_RADIUS, TOP_HAT_RADIUS = 6, 1, 6
FRANGI_SIGMAS = (1.5, 2, 3)


def extended_grey(
    photo: Photograph,
    mask: Mask,
    weights: tuple[float, float, float],
    reach: int,
    threads: int,
    *,
    invert: bool = False,
) -> NDArray[np.uint8]:
    """Equalised grey that goes on `reach` pixels past the field of view: mirrored, then smeared."""
    across = diameter(mask)
    rim, depth = rim_width(across), round(REFLECTED * growth_for(across))
    trusted = _core.erode(mask, rim)
    trusted = trusted if trusted.any() else mask
    grey = _core.reflect_border(
        equalise(photo, trusted, weights, threads, invert=invert), trusted, depth
    )
    _core.fill_surround(grey, _core.dilate(trusted, depth), 0, max(0, reach + rim - depth))
    return grey


def matched_response(
    photo: Photograph, mask: Mask, enhancement: str, bright_vessels: bool, threads: int
) -> FloatImage:
    """Vessels are bright. Values outside the field of view mean nothing."""
    growth = growth_for(diameter(mask))
    hat, reflex = round(TOP_HAT_RADIUS * growth), round(REFLEX_RADIUS * growth)
    sigmas = [growth * sigma for sigma in FRANGI_SIGMAS]
    bank = None if enhancement == "frangi" else planned(_bank(enhancement, growth))
    # Each opening reads two radii further out.
    reach = 2 * (hat + reflex) + (bank.radius if bank else math.ceil(4 * max(sigmas)))
    grey = extended_grey(photo, mask, WEIGHTS, reach, threads, invert=bright_vessels)
    grey = _core.open_by_disc(grey, reflex, threads)
    response = bank.respond(grey, None, threads) if bank else frangi(grey, sigmas, threads=threads)
    return top_hat(response, radius=hat, threads=threads)


@functools.lru_cache(maxsize=16)
def _bank(enhancement: str, growth: float) -> FilterBank:
    if enhancement == "gabor":
        return gabor_bank(2.5 * growth, aspect=max(0.35, growth / 20))  # within the largest kernel
    return gaussian_bank(2 * growth, length=17 * growth)
