"""PIL images as arrays, and the orientation that they and files may state."""

import contextlib
import re
import struct
import sys
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from retina_filters.base.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

SUBFILE_TYPE_TAG, DESCRIPTION_TAG, ORIENTATION_TAG = 254, 270, 274
PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "F", "I", "I;16", "I;16L", "I;16B", "I;16N")


def is_pil_image(value: object) -> TypeGuard["Image"]:
    module = sys.modules.get("PIL.Image")  # importing it would slow every start
    return module is not None and isinstance(value, module.Image)


def pixels_of(image: "Image") -> Array:
    """Grey or RGB, with alpha if it has any, upright and with its palette looked up."""
    _refuse_part_of_a_file(image)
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


def _refuse_part_of_a_file(image: "Image") -> None:
    """Pillow opens a TIFF at its first page, and keeps only the upper byte of 16-bit colour."""
    tags = getattr(image, "tag_v2", {})
    is_cut = image.mode.startswith("RGB") and ";16" in str(getattr(image, "tile", ""))
    if tags.get(SUBFILE_TYPE_TAG, 0) & 1:
        part = "a thumbnail"
    elif (
        re.match(r"(?s)ImageJ=.*\nchannels=3\n", str(tags.get(DESCRIPTION_TAG)))
        and image.mode != "RGB"
    ):
        part = "one channel"
    elif is_cut and 0 < np.asarray(image)[..., :3].max() < 16:
        part = "4 of the 12 bits"
    else:
        return
    raise ValueError(f"this PIL image holds only {part} of its file; use read_image")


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
