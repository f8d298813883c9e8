"""Arteries and veins as a picture: red, blue, and green for crossings and undecided, on black.

In memory that is one plane of labels: `ARTERY`, `VEIN`, `UNDECIDED`, and 0 for the ground.
"""

from pathlib import Path

import numpy as np

from retina_filters.anatomy.arteries import ARTERY, UNDECIDED, VEIN
from retina_filters.base.arrays import Array, Mask
from retina_filters.files.flat_png import encode_flat_png
from retina_filters.files.masks import read_vessel_mask
from retina_filters.files.read import read_image

MIN_LEAD = 1.06  # of red or blue over the other two; purple, yellow and white are no class
GREYISH = 0.8  # a grey's darkest channel has more than this share of its brightest
COLOURS = np.zeros((UNDECIDED + 1, 3), np.uint8)
COLOURS[[ARTERY, UNDECIDED, VEIN]] = 255 * np.eye(3)


def class_labels(vessels: Mask, artery: Mask | None, vein: Mask | None) -> Array:
    """Label the vessels. `artery` and `vein` lie inside them, and do not overlap."""
    labels = vessels * np.uint8(UNDECIDED)
    if artery is not None and vein is not None:
        labels -= artery * np.uint8(UNDECIDED - ARTERY)
        labels -= vein * np.uint8(UNDECIDED - VEIN)
    return labels


def encode_class_picture(labels: Array) -> bytes:
    return encode_flat_png(labels == ARTERY, labels == UNDECIDED, labels == VEIN)


def read_class_picture(path: Path) -> Array:
    """Read its labels. The ground may be black, white or clear."""
    return labels_by_colour(read_vessel_mask(path), read_image(path), path)


def labels_by_colour(vessels: Mask, pixels: Array, path: Path) -> Array:
    """Give each vessel pixel the class of the nearest of red, green and blue."""
    labels = np.zeros(vessels.shape, np.uint8)
    if not vessels.any():
        return labels
    colours = np.atleast_3d(pixels)[vessels].astype(np.float32)
    if np.mean(colours.min(axis=1) > GREYISH * colours.max(axis=1)) > 0.5 or pixels.ndim == 2:
        raise ValueError(f"{path} has no colours; arteries must be red, and veins blue")
    red, green, blue = colours.T
    is_red = red > MIN_LEAD * np.maximum(green, blue)
    is_blue = blue > MIN_LEAD * np.maximum(red, green)
    labels[vessels] = np.select([is_red, is_blue], [ARTERY, VEIN], UNDECIDED)
    return labels
