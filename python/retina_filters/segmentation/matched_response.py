"""The three enhancements that the clustering methods work on. Sizes follow the field's diameter."""

import functools
import math

from retina_filters import _core
from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.filters.bank import FilterBank, planned
from retina_filters.filters.extension import extended_grey
from retina_filters.filters.frangi import frangi
from retina_filters.filters.matched import gabor_bank, gaussian_bank
from retina_filters.filters.top_hat import top_hat
from retina_filters.photograph.extent import extent_of

ENHANCEMENTS = ("gabor", "gaussian", "frangi")
WEIGHTS = (0.1, 0.7, 0.2)
# In pixels, for a field 600 across.
REFLEX_RADIUS, TOP_HAT_RADIUS = 1, 6
FRANGI_SIGMAS = (1.5, 2, 3)


def matched_response(
    photo: Photograph, mask: Mask, enhancement: str, bright_vessels: bool, threads: int
) -> FloatImage:
    """Vessels are bright. Values outside the field of view mean nothing."""
    growth = extent_of(mask).growth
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
