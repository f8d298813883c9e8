"""Contrast-limited adaptive histogram equalisation."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.checks import check_float, check_int
from retina_filters.base.grey import GREEN, GreyWeights, to_grey
from retina_filters.base.image_rule import Photograph, as_grey, as_photograph
from retina_filters.base.threads import thread_count
from retina_filters.photograph.fov import FovLike, fov_mask

# Saved models depend on these, through `equalise`.
CLAHE_CLIP = 2.0
CLAHE_TILES = 8


def clahe(
    gray: ArrayLike,
    *,
    clip: float = CLAHE_CLIP,
    tiles: int = CLAHE_TILES,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> FloatImage:
    """Contrast-limited adaptive histogram equalisation (CLAHE), on 256 levels.

    Parameters
    ----------
    gray : (H, W) array
        One channel. uint8 and uint16 span their type's range, and floats span 0-1.
    clip : float
        The limit on a histogram bin, as a multiple of the mean bin. This is OpenCV's unit.
    tiles : int
        Tiles along each side of the field's bounding box.
    fov : (H, W) mask or FieldOfView, optional
        Only pixels inside are counted, and the rest become 0. The default is the whole frame.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    (H, W) float32 array
        In [0, 1].

    Examples
    --------
    >>> import retina_filters as rf
    >>> img = rf.read_image(rf.datasets.sample_photograph())
    >>> rf.clahe(img[..., 1], fov=rf.detect_fov(img)).shape
    (1411, 1411)
    """
    clip = check_float("clip", clip, 0.01)
    tiles = check_int("tiles", tiles, 1, 64)
    threads = thread_count(threads)
    photo = as_photograph(as_grey(gray), "gray")
    mask = np.ones(photo.shape, bool) if fov is None else fov_mask(fov, photo.shape)
    levels = to_grey(photo, GREEN, threads)
    _core.clahe(levels, mask, clip, tiles, threads)
    return np.multiply(levels, np.float32(1 / 255), dtype=np.float32)


def equalise(
    photo: Photograph,
    mask: Mask,
    weights: GreyWeights,
    threads: int,
    *,
    invert: bool = False,
) -> NDArray[np.uint8]:
    """The grey picture after CLAHE, in 8 bits."""
    grey = to_grey(photo, weights, threads)
    if invert:
        np.invert(grey, out=grey)
    _core.clahe(grey, mask, CLAHE_CLIP, CLAHE_TILES, threads)
    return grey
