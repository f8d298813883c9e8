"""Masks and probability maps in files."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from numpy.typing import ArrayLike

from retina_filters.base.arrays import Array, Mask
from retina_filters.base.image_rule import as_mask, check_vessel_mask
from retina_filters.base.marks import levels_of, marks_of, marks_or_map_of
from retina_filters.files.read import decode_file
from retina_filters.files.write import encode_image, write_atomically


def read_mask(path: str | os.PathLike[str]) -> Mask:
    """Read a picture of vessels, of a field of view or of a disc.

    It may be 1-bit, 0/1, 0/255, palette, coloured, transparent around the marks, or JPEG. The
    marks are what is bright, unless white lies around dark lines or around a dark field of view.
    Every class of a colour map counts, but for a filled disc among vessels.

    Parameters
    ----------
    path : str or path
        Any file that `read_image` reads.

    Returns
    -------
    (H, W) bool array
        True on the marks.

    Raises
    ------
    ValueError
        For a photograph, and for greys that may be classes.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> mask = np.eye(64, dtype=bool)
    >>> rf.write_mask("vessels.png", mask)
    >>> np.array_equal(rf.read_mask("vessels.png"), mask)
    True
    """
    return _read(path, marks_of)


def write_mask(path: str | os.PathLike[str], mask: ArrayLike) -> None:
    """Save a mask as an 8-bit grey PNG: 255 on the marks, and 0 elsewhere.

    `read_mask` reads vessels, a disc or a field of view back as they were. It may take an
    inverted one for dark marks on white, and then gives those marks.

    Parameters
    ----------
    path : str or path
        It must end in ".png". Missing folders are made, and a file of that name is replaced.
    mask : (H, W) mask
        bool, or 0 and one other value.

    Returns
    -------
    None
        The file is written whole or not at all.

    Examples
    --------
    >>> import retina_filters as rf
    >>> found = rf.segment(rf.datasets.sample_photograph())
    >>> rf.write_mask("vessels.png", found.mask)
    >>> rf.read_mask("vessels.png").shape
    (1411, 1411)
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a path; got {type(path).__name__}")
    if Path(path).suffix.lower() != ".png":
        raise ValueError(f"path must end in .png; got {path}")
    write_atomically(Path(path), encode_image(as_mask(mask), ".png"))


def read_vessel_mask(path: str | os.PathLike[str]) -> Mask:
    """`read_mask`, for a file that must hold vessels."""
    mask = read_mask(path)
    check_vessel_mask(mask, None, str(path))
    return mask


def read_mask_or_map(path: Path) -> Array:
    """Vessels as a mask, or as one plane of many levels."""
    values = _read(path, marks_or_map_of)
    if values.dtype == bool:
        check_vessel_mask(values, None, str(path))
    return values


def read_levels(path: str | os.PathLike[str]) -> Array:
    return _read(path, levels_of)


def _read(path: str | os.PathLike[str], interpret: Callable[[Array], Array]) -> Array:
    pixels = decode_file(path).pixels
    try:
        return interpret(pixels)
    except ValueError as error:
        raise ValueError(f"cannot read {path} as a mask: {error}") from error


def read_same_size(read: Callable[[Path], Array], path: Path, shape: tuple[int, ...]) -> Array:
    return check_same_size(read(path), path, shape)


def check_same_size(plane: Array, path: Path, shape: tuple[int, ...]) -> Array:
    if plane.shape != shape:
        raise ValueError(
            f"size mismatch: {path} is {plane.shape[1]}×{plane.shape[0]}, "
            f"but its photograph is {shape[1]}×{shape[0]}"
        )
    return plane
