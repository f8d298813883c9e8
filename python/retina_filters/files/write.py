"""Arrays to files, whole or not at all."""

import uuid
from pathlib import Path

import numpy as np

from retina_filters.image import Image


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a reader or a crash never meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_image(path: Path, pixels: Image) -> None:
    """Write a mask, a 0-1 plane or an 8-bit RGB picture, in the format that the suffix names."""
    import cv2

    if pixels.dtype == np.bool_:
        pixels = pixels * np.uint8(255)
    elif pixels.dtype.kind == "f":
        pixels = cv2.convertScaleAbs(pixels, alpha=255)
    elif pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    written, encoded = cv2.imencode(path.suffix, pixels)
    if not written:
        raise ValueError(f"cannot encode {path}")
    write_atomically(path, encoded.tobytes())
