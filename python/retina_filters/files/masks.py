"""Files to masks and probability maps."""

import os
from pathlib import Path

import numpy as np

from retina_filters.base.arrays import Array, Mask
from retina_filters.base.image_rule import check_vessel_mask
from retina_filters.files.read import decode_file, split_alpha


def read_mask(path: str | os.PathLike[str]) -> Mask:
    """Read a black-and-white picture as an (H, W) bool array, True where it is bright.

    It may be 1-bit, 0/1, 0/255, palette, colour on black, transparent around the marks, or JPEG.
    A photograph, or a map of several classes, is refused.
    """
    levels = read_levels(path)
    low, high = levels.min().item(), levels.max().item()
    white = 1 if levels.dtype.kind == "f" else np.iinfo(levels.dtype).max
    if low == high:
        return np.full(levels.shape, high == 1 or high > white / 2)
    mask: Mask = levels > (low + high) / 2
    if np.count_nonzero(levels == low) + np.count_nonzero(levels == high) == levels.size:
        return mask
    # JPEG and resampling leave greys, but only along the edges of the marks.
    margin = (high - low) / 8
    greys = np.count_nonzero((levels > low + margin) & (levels < high - margin))
    if not (high > white / 4 and greys <= min(1.5 * np.count_nonzero(mask), 0.15 * mask.size)):
        raise ValueError(
            f"cannot read {path} as a mask: it is not black and white, "
            f"but holds several levels from {low} to {high}"
        )
    return mask


def read_vessel_mask(path: str | os.PathLike[str]) -> Mask:
    """`read_mask`, for a file that must hold vessels."""
    mask = read_mask(path)
    check_vessel_mask(mask, None, str(path))
    return mask


def read_levels(path: str | os.PathLike[str]) -> Array:
    """One plane from a mask or a map: its brightest channel, dimmed where it is transparent."""
    colours, alpha = split_alpha(decode_file(path).pixels)
    if colours.ndim == 3:
        colours = np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
    if alpha is None or alpha.min() == alpha.max():
        return colours
    if colours.min() == colours.max():
        return alpha
    return np.asarray(colours * (alpha / alpha.max()), colours.dtype)


def read_mask_or_map(path: Path) -> Array:
    """A picture with two levels is a mask, whichever they are. Any other is a map."""
    levels = read_levels(path)
    is_extreme = (levels == levels.min()) | (levels == levels.max())
    return read_mask(path) if levels.dtype.kind != "f" and is_extreme.all() else levels
