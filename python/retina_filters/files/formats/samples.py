"""What every decoder does to stored samples."""

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import check_size

# Room for a file's header and metadata, and for a pixel of four floats or of three written numbers.
HEADER_BYTES, PIXEL_BYTES = 2**24, 18


def to_full_range(samples: Array, white: int) -> Array:
    """Stretch integers from 0 to `white` over uint8 or uint16, as the image rule reads them."""
    dtype = np.uint8 if white <= 255 else np.uint16
    if white in (255, 65535):
        return samples.astype(dtype, copy=False)
    levels: Array = np.rint(np.linspace(0, np.iinfo(dtype).max, white + 1)).astype(dtype)
    return levels.take(samples, mode="clip")


def from_ycbcr(samples: Array) -> Array:
    """RGB from full-range YCbCr, which spans uint8 or uint16."""
    import cv2

    return cv2.cvtColor(samples.take([0, 2, 1], axis=2), cv2.COLOR_YCrCb2RGB)


def max_file_bytes(height: int, width: int) -> int:
    """How much of a compressed file is worth unpacking, for a picture of this size."""
    check_size("the picture", height, width)
    return HEADER_BYTES + PIXEL_BYTES * height * width
