"""Pictures of ours that a user has painted on, in whatever colours their editor offered."""

import functools
from pathlib import Path

import numpy as np

from retina_filters.base.arrays import Array, Mask
from retina_filters.base.marks import is_near_black, split_alpha
from retina_filters.files.read import decode_file

MAX_LABEL = 2  # a picture with no higher level holds labels, such as 0 and 1, and not paint


def read_strokes(path: Path) -> tuple[Mask, Array] | None:
    """Return what is painted, and the picture's 8-bit channels. Near-black and clear pixels erase.

    Return None if it is no longer paint on a black ground, as when another tool's file replaced it.
    """
    colours, alpha = split_alpha(decode_file(path).pixels)
    if colours.dtype.kind != "u" or colours.max() <= MAX_LABEL:
        return None
    white = np.iinfo(colours.dtype).max
    rgb = np.atleast_3d(colours if white == 255 else (colours >> 8).astype(np.uint8))
    painted = functools.reduce(np.bitwise_or, np.moveaxis(rgb, -1, 0)) > 0
    if alpha is not None:
        painted &= alpha > white // 2
    painted[painted] = ~is_near_black(rgb[painted] / np.float32(255))
    is_drawn_in_alpha = alpha is not None and not painted.any()
    if is_drawn_in_alpha or np.count_nonzero(painted) > painted.size / 2:
        return None
    return painted, rgb
