"""Masks drawn over photographs."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask, pixel_grid, shape_of, whole
from retina_filters.base.checks import check_int
from retina_filters.base.image_rule import Photograph, as_mask
from retina_filters.base.masks import dilate, erode
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph

Colour: TypeAlias = tuple[int, int, int]

PREVIEW_SIDE = 1024
VESSEL = (0, 255, 200)
# Okabe and Ito's hues, which colour-blind readers can tell apart.
HIT, FALSE_ALARM, MISS = (255, 255, 255), (230, 159, 0), (86, 180, 233)


def overlay(
    img: ImageLike,
    mask: ArrayLike,
    *,
    colour: tuple[int, int, int] = VESSEL,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """Paint a mask on its photograph.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    mask : (H, W) mask
        The pixels to paint.
    colour : (int, int, int)
        Red, green and blue, in 0-255.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    (H, W, 3) uint8 array
        RGB, at the photograph's own size.

    Examples
    --------
    >>> import retina_filters as rf
    >>> path = rf.datasets.sample_photograph()
    >>> rf.overlay(path, rf.segment(path).mask, colour=(0, 0, 255)).shape
    (1411, 1411, 3)
    """
    if np.shape(colour) != (3,):
        raise ValueError(f"colour must be red, green and blue; got {colour!r}")
    levels = [check_int("colour", level, 0, 255) for level in colour]
    photo = given_photograph(img)
    return _core.overlay(photo, as_mask(mask, shape=photo.shape), levels, thread_count(threads))


class Canvas:
    """A photograph of at most `side` pixels, on which thin marks fade and do not break up."""

    def __init__(self, photo: Photograph, threads: int, side: int = PREVIEW_SIDE) -> None:
        self._scale, self._threads = min(1, side / max(photo.shape)), threads
        height, width = (max(1, round(length * self._scale)) for length in photo.shape)
        levels = resample_photograph(photo, whole(photo.pixels), (height, width), threads)
        self.picture = (levels >> 8).astype(np.uint8)

    def fill(self, mask: Mask, colour: Colour) -> None:
        self._blend(
            resample_plane(mask, whole(mask), shape_of(self.picture), self._threads), colour
        )

    def outline(self, mask: Mask, colour: Colour) -> None:
        inside = resample_mask(mask, whole(mask), shape_of(self.picture), self._threads)
        self._blend((inside & ~erode(inside, 2)).astype(np.float32), colour)

    def circle(self, row: float, column: float, radius: float, colour: Colour) -> None:
        """All in the photograph's own pixels."""
        rows, columns = pixel_grid(self.picture)
        row, column = ((at + 0.5) * self._scale - 0.5 for at in (row, column))
        distances = np.sqrt((rows - row) ** 2 + (columns - column) ** 2)
        self._blend((1.2 - abs(distances - radius * self._scale)).clip(0, 1), colour)

    def dots(self, rows: Array, columns: Array, colour: Colour) -> None:
        marks = np.zeros(shape_of(self.picture), bool)
        places = (
            (at * self._scale).astype(int).clip(0, size - 1)
            for at, size in zip((rows, columns), marks.shape, strict=True)
        )
        marks[tuple(places)] = True
        self._blend(dilate(marks, 2).astype(np.float32), colour)

    def _blend(self, cover: Array, colour: Colour) -> None:
        touched, pixels = np.flatnonzero(cover > 0), self.picture.reshape(-1, 3)
        share = cover.ravel()[touched, None]
        pixels[touched] = np.rint(pixels.take(touched, axis=0) * (1 - share) + share * colour)


def preview(
    photo: Photograph, mask: Mask, threads: int, side: int = PREVIEW_SIDE
) -> NDArray[np.uint8]:
    canvas = Canvas(photo, threads, side)
    canvas.fill(mask, VESSEL)
    return canvas.picture


def error_overlay(img: ImageLike, found: Mask, truth: Mask, region: Mask) -> NDArray[np.uint8]:
    """White for hits, orange for false alarms and blue for misses, on the dimmed photograph."""
    picture = _core.to_rgb(given_photograph(img), 1) // np.uint8(3)
    for pixels, colour in ((truth, MISS), (found, FALSE_ALARM), (found & truth, HIT)):
        picture[pixels & region] = colour
    return picture
