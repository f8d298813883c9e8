"""What every decoder does to stored samples."""

import numpy as np

from retina_filters.base.arrays import Array


def to_full_range(samples: Array, bits: int) -> Array:
    """Stretch `bits`-bit integers over uint8 or uint16, as the image rule reads them."""
    dtype = np.uint8 if bits <= 8 else np.uint16
    if bits in (8, 16):
        return samples.astype(dtype, copy=False)
    levels: Array = np.rint(np.linspace(0, np.iinfo(dtype).max, 2**bits)).astype(dtype)
    return levels.take(samples, mode="clip")


def upright(pixels: Array, orientation: int) -> Array:
    """Apply an EXIF or TIFF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return pixels[::rows, ::columns]
