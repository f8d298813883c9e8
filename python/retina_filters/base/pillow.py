"""PIL images as arrays, and the orientation that they and files may state."""

import contextlib
import struct
import sys
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from retina_filters.base.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

ORIENTATION_TAG = 274
PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "F", "I", "I;16", "I;16L", "I;16B", "I;16N")


def is_pil_image(value: object) -> TypeGuard["Image"]:
    module = sys.modules.get("PIL.Image")  # importing it would slow every start
    return module is not None and isinstance(value, module.Image)


def pixels_of(image: "Image") -> Array:
    """Grey or RGB, with alpha if it has any, upright and with its palette looked up."""
    if any(";16" in str(tile.args) for tile in getattr(image, "tile", ())) and image.mode[0] == "R":
        _refuse_lost_bits(image)
    image.load()  # this turns a TIFF, and finds the Exif block at the end of a PNG
    orientation = orientation_in(image.info.get("exif", b""))
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode not in PLAIN_MODES or (image.mode == "RGB" and image.has_transparency_data):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image)
    if image.mode == "I" and pixels.min() >= 0 and pixels.max() <= 65535:
        pixels = pixels.astype(np.uint16)  # Pillow opens a 16-bit PGM as 32 bits
    return upright(pixels, orientation)


def _refuse_lost_bits(image: "Image") -> None:
    """Pillow keeps the upper byte of 16-bit colour, which is 16 levels of a 12-bit photograph."""
    if 0 < np.asarray(image)[..., :3].max() < 16:
        raise ValueError("Pillow cuts this 16-bit picture to almost nothing; use read_image")


def orientation_in(exif: bytes) -> int:
    """A block that was blanked to hide its tags states none."""
    if exif:
        from PIL.Image import Exif

        with contextlib.suppress(SyntaxError, ValueError, struct.error):
            tags = Exif()
            tags.load(exif)
            orientation: int = tags.get(ORIENTATION_TAG, 1)
            return orientation
    return 1


def upright(pixels: Array, orientation: int) -> Array:
    """Apply an EXIF or TIFF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return pixels[::rows, ::columns]
