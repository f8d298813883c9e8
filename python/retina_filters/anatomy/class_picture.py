"""Arteries and veins as a picture: red, blue, and green for crossings and undecided, on black."""

from pathlib import Path

import numpy as np

from retina_filters.anatomy.arteries import VesselClasses
from retina_filters.base.arrays import Mask
from retina_filters.files.flat_png import encode_flat_png
from retina_filters.files.masks import read_same_size, read_vessel_mask
from retina_filters.files.read import read_image

PURE = 0.5  # in a pure colour, the other two have less than this share of it


def encode_class_picture(vessels: Mask, classes: VesselClasses | None) -> bytes:
    artery, vein = (classes.artery, classes.vein) if classes else (np.zeros_like(vessels),) * 2
    return encode_flat_png(artery, vessels > (artery | vein), vein)


def read_class_picture(path: Path, shape: tuple[int, ...]) -> tuple[VesselClasses, Mask]:
    """The classes, and all the vessels. The ground may be black, white or clear."""
    vessels = read_same_size(read_vessel_mask, path, shape)
    pixels = read_image(path)
    if pixels.ndim == 2 and vessels.any():
        raise ValueError(f"{path} is grey; arteries must be red, and veins blue")
    artery, vein = np.zeros((2, *shape), bool)
    if vessels.any():
        red, green, blue = pixels[vessels].T.astype(np.float32)
        artery[vessels] = np.maximum(green, blue) < PURE * red
        vein[vessels] = np.maximum(red, green) < PURE * blue
        if (
            np.minimum(np.minimum(red, green), blue)
            > PURE * np.maximum(np.maximum(red, green), blue)
        ).mean() > 0.5:
            raise ValueError(f"{path} has no colours; arteries must be red, and veins blue")
    return VesselClasses(artery, vein), vessels
