"""Continues a photograph past its field of view by reflection, for the classical methods."""

import numpy as np
from numpy.typing import NDArray

from retina_filters import _core
from retina_filters.base.arrays import Mask
from retina_filters.base.grey import GreyWeights
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import dilate, erode
from retina_filters.filters.clahe import equalise
from retina_filters.photograph.extent import extent_of

REFLECTED_DEPTH = 6  # pixels, at a growth of 1. Saved SVMs depend on it.


def extended_grey(
    photo: Photograph,
    mask: Mask,
    weights: GreyWeights,
    reach: int,
    threads: int,
    *,
    invert: bool = False,
) -> NDArray[np.uint8]:
    """Equalised grey that goes on `reach` pixels past the field of view: mirrored, then smeared."""
    extent = extent_of(mask)
    rim, depth = extent.rim_width, round(REFLECTED_DEPTH * extent.growth)
    trusted = erode(mask, rim)
    trusted = trusted if trusted.any() else mask
    grey = _core.reflect_border(
        equalise(photo, trusted, weights, threads, invert=invert), trusted, depth
    )
    return _core.fill_surround(
        grey, dilate(trusted, depth), 0, max(0, reach + rim - depth), threads
    )
