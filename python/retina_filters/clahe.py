"""Contrast-limited adaptive histogram equalisation."""

import numpy as np
from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.checks import real_number, whole_number
from retina_filters.fov import FovLike, fov_mask
from retina_filters.image import FloatImage, as_grey, as_photograph
from retina_filters.runtime import thread_count

CLIP = 2.0
TILES = 8


def clahe(
    gray: ArrayLike,
    *,
    clip: float = CLIP,
    tiles: int = TILES,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> FloatImage:
    """Equalise local contrast, on 256 levels.

    Parameters
    ----------
    gray : (H, W) array
    clip : float
        The limit on a histogram bin, as a multiple of the mean bin. This is OpenCV's unit.
    tiles : int
        Tiles along each side of the field's bounding box.
    fov : (H, W) mask or FieldOfView, optional
        Only pixels inside are counted, and the rest become 0. The default is the whole frame.
    threads : int, optional

    Returns
    -------
    (H, W) float32 array in [0, 1]
    """
    clip = real_number("clip", clip, 0.01)
    tiles = whole_number("tiles", tiles, 1, 64)
    threads = thread_count(threads)
    photo = as_photograph(as_grey(gray), "gray")
    mask = np.ones(photo.shape, bool) if fov is None else fov_mask(fov, photo.shape)
    levels = _core.to_grey(photo, (0, 1, 0), threads)
    _core.clahe(levels, mask, clip, tiles, threads)
    return np.multiply(levels, np.float32(1 / 255), dtype=np.float32)
