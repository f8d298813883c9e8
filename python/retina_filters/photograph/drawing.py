"""Masks drawn over photographs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.arrays import Mask, whole
from retina_filters.base.checks import check_int
from retina_filters.base.image_rule import Photograph, as_mask, as_photograph
from retina_filters.base.resample import resample_photograph, resample_plane
from retina_filters.base.threads import thread_count

VESSEL = (0, 255, 200)
# Okabe and Ito's hues, which colour-blind readers can tell apart.
HIT, FALSE_ALARM, MISS = (255, 255, 255), (230, 159, 0), (86, 180, 233)


def overlay(
    img: ArrayLike,
    mask: ArrayLike,
    *,
    colour: tuple[int, int, int] = VESSEL,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """The photograph as (H, W, 3) uint8, with the mask painted on it. `colour` is RGB in 0-255."""
    if np.shape(colour) != (3,):
        raise ValueError(f"colour must be red, green and blue; got {colour!r}")
    levels = [check_int("colour", level, 0, 255) for level in colour]
    photo = as_photograph(img)
    return _core.overlay(photo, as_mask(mask, shape=photo.shape), levels, thread_count(threads))


def preview(photo: Photograph, mask: Mask, threads: int, side: int = 1024) -> NDArray[np.uint8]:
    """An overlay of at most `side` pixels, on which thin vessels fade and do not break up."""
    scale = min(1, side / max(photo.shape))
    height, width = (max(1, round(length * scale)) for length in photo.shape)
    picture = (resample_photograph(photo, whole(mask), (height, width), threads) >> 8).astype(
        np.uint8
    )
    cover = resample_plane(mask, whole(mask), (height, width), threads).ravel()
    touched, pixels = np.flatnonzero(cover > 0), picture.reshape(-1, 3)
    share = cover[touched, None]
    pixels[touched] = np.rint(pixels.take(touched, axis=0) * (1 - share) + share * VESSEL)
    return picture


def error_overlay(img: ArrayLike, found: Mask, truth: Mask, region: Mask) -> NDArray[np.uint8]:
    """White for hits, orange for false alarms and blue for misses, on the dimmed photograph."""
    picture = _core.to_rgb(as_photograph(img), 1) // np.uint8(3)
    for pixels, colour in ((truth, MISS), (found, FALSE_ALARM), (found & truth, HIT)):
        picture[pixels & region] = colour
    return picture
