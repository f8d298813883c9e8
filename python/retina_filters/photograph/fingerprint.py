"""Recognises a training photograph after it was renamed, recompressed or resized."""

from collections.abc import Iterable

import numpy as np

from retina_filters.base.arrays import Box
from retina_filters.base.image_rule import Photograph
from retina_filters.base.resample import resample_photograph

SIDE = 32
# Unrelated photographs differ in about half of the bits, and copies in few.
MAX_DIFFERING_BITS = SIDE * SIDE * 15 // 100


def fingerprint(photo: Photograph) -> str:
    """Whether each cell of the picture's middle is darker than its neighbours, in hexadecimal."""
    height, width = photo.shape
    middle = Box(height // 4, width // 4, height - height // 4, width - width // 4)
    green = resample_photograph(photo, middle, (SIDE + 2, SIDE + 2), 1)[..., 1].astype(int)
    around = green[:-2, 1:-1] + green[2:, 1:-1] + green[1:-1, :-2] + green[1:-1, 2:]
    return np.packbits(4 * green[1:-1, 1:-1] < around).tobytes().hex()


def is_among(photo: Photograph, fingerprints: Iterable[str]) -> bool:
    own = int(fingerprint(photo), 16)
    return any((own ^ int(other, 16)).bit_count() <= MAX_DIFFERING_BITS for other in fingerprints)
