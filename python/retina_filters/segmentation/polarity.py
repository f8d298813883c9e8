"""Lets a network that learnt dark vessels find bright ones, as in an angiogram."""

from dataclasses import replace

import numpy as np

from retina_filters.base.arrays import Box, Mask, whole
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import erode
from retina_filters.base.resample import resample_mask, resample_photograph
from retina_filters.filters.frangi import frangi
from retina_filters.models.prepared import scaled_shape

THUMBNAIL_SIDE = 256
THUMBNAIL_RIM = 6
LINE_SIGMA = 1
PEDESTAL_SHARE = 0.5  # of the mean level: damps noise in the dark
MAX_GREY_TINT = 0.1  # red less green, over green
# How much more a line filter must find of dark lines than of bright ones. Photographs give 1 to 2.
MIN_DARK_RATIO_OF_COLOUR, MIN_DARK_RATIO_OF_GREY = 1, 1.5


def has_plainly_dark_vessels(photo: Photograph, inside: Mask, box: Box, threads: int) -> bool:
    """A quick test that most photographs pass. Failing it does not make a picture an angiogram."""
    shape = scaled_shape(box, THUMBNAIL_SIDE / max(box.shape))
    # Three or so of the rows that each new one covers stand for them all.
    step = max(1, box.shape[0] // (3 * shape[0]))
    rows = np.s_[box.top : box.bottom : step, box.left : box.right]
    sampled, field = replace(photo, pixels=photo.pixels[rows]), inside[rows]
    red, green, _ = np.moveaxis(resample_photograph(sampled, whole(field), shape, threads), -1, 0)
    trusted = erode(resample_mask(field, whole(field), shape, threads), THUMBNAIL_RIM)
    dark, bright = (
        frangi(green, LINE_SIGMA, gamma=1, bright_vessels=is_bright, threads=1)[trusted].sum()
        for is_bright in (False, True)
    )
    is_grey = red[trusted].sum() <= (1 + MAX_GREY_TINT) * green[trusted].sum()
    return bool(dark >= bright * (MIN_DARK_RATIO_OF_GREY if is_grey else MIN_DARK_RATIO_OF_COLOUR))


def negative(photo: Photograph, inside: Mask, threads: int) -> Photograph:
    """The reciprocal, which keeps the contrast of a dark picture as well as of a light one."""
    levels = resample_photograph(photo, whole(photo.pixels), photo.shape, threads)
    pedestal = 1 + PEDESTAL_SHARE * levels[..., 1].mean(where=inside)
    table = 65535 * pedestal / (np.arange(65536) + pedestal)
    return Photograph(table.astype(np.uint16)[levels], False)
