"""Masks drawn over photographs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.image import Mask, Photograph, as_mask, as_photograph
from retina_filters.resample import resized, whole

VESSEL = (0, 255, 200)
# Okabe and Ito's hues, which colour-blind readers can tell apart.
HIT, FALSE_ALARM, MISS = (255, 255, 255), (230, 159, 0), (86, 180, 233)


def overlay(
    img: ArrayLike, mask: ArrayLike, *, colour: tuple[int, int, int] = VESSEL
) -> NDArray[np.uint8]:
    """The photograph as (H, W, 3) uint8, with the mask painted on it."""
    picture = _as_rgb(img)
    picture[as_mask(mask, shape=picture.shape[:2])] = colour
    return picture


def preview(photo: Photograph, mask: Mask, threads: int, side: int = 1024) -> NDArray[np.uint8]:
    """An overlay of at most `side` pixels, on which thin vessels fade and do not break up."""
    scale = min(1, side / max(photo.shape))
    height, width = (max(1, round(length * scale)) for length in photo.shape)
    picture = (_core.resample_photograph(photo, whole(mask), (height, width), threads) >> 8).astype(
        np.uint8
    )
    cover = resized(mask, whole(mask), (height, width), threads)
    touched = cover > 0
    share = cover[touched][:, None]
    picture[touched] = np.rint(picture[touched] * (1 - share) + share * VESSEL)
    return picture


def error_overlay(img: ArrayLike, found: Mask, truth: Mask, region: Mask) -> NDArray[np.uint8]:
    """White for hits, orange for false alarms and blue for misses, on the dimmed photograph."""
    picture = _as_rgb(img) // np.uint8(3)
    for pixels, colour in ((truth, MISS), (found, FALSE_ALARM), (found & truth, HIT)):
        picture[pixels & region] = colour
    return picture


def _as_rgb(img: ArrayLike) -> NDArray[np.uint8]:
    photo = as_photograph(img)
    pixels = photo.pixels
    if photo.white != 255:
        pixels = (pixels * np.float32(255 / photo.white)).clip(0, 255).round()
    return np.array(np.broadcast_to(np.atleast_3d(pixels), (*photo.shape, 3)), np.uint8, order="C")
