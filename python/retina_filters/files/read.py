"""Files to arrays. The format is told from the content, never from the name."""

import io
import os
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import MAX_PIXELS
from retina_filters.files.formats.picture import Picture

MAX_FILE_BYTES = 16 * MAX_PIXELS
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def read_image(path: str | os.PathLike[str]) -> Array:
    """Read a JPEG, PNG, TIFF, PPM, GIF, BMP, WebP or DICOM picture, gzipped or not.

    EXIF rotation is applied, palettes are looked up, 16 bits are kept, and alpha is dropped.

    Returns
    -------
    (H, W, 3) RGB or (H, W) grey array
        uint8 or uint16, or float from a floating-point TIFF.

    Raises
    ------
    ValueError
        If the file is truncated, is no picture, or has more than 150 megapixels.
    """
    return read_picture(path).pixels


def read_picture(path: str | os.PathLike[str]) -> Picture:
    """What `read_image` gives, with a DICOM file's pixel size and side."""
    picture = decode_file(path)
    return replace(picture, pixels=np.ascontiguousarray(split_alpha(picture.pixels)[0]))


def split_alpha(pixels: Array) -> tuple[Array, Array | None]:
    if pixels.ndim == 2:
        return pixels, None
    channels = pixels.shape[2]
    colours = pixels[..., :3] if channels >= 3 else pixels[..., 0]
    return colours, pixels[..., -1] if channels in (2, 4) else None


def decode_file(path: str | os.PathLike[str]) -> Picture:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a path; got {type(path).__name__}")
    if Path(path).stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"cannot read {path}: it is larger than {MAX_FILE_BYTES / 1e9} GB")
    with Path(path).open("rb") as file:
        try:
            if file.peek().startswith(b"\x1f\x8b"):
                import gzip

                return _decode_stream(io.BytesIO(gzip.GzipFile(fileobj=file).read(MAX_FILE_BYTES)))
            return _decode_stream(
                file if file.seekable() else io.BytesIO(file.read(MAX_FILE_BYTES))
            )
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # each decoder has exceptions of its own
            cause = error if type(error) is ValueError else f"it is truncated or damaged ({error})"
            raise ValueError(f"cannot read {path}: {cause}") from error


def _decode_stream(stream: BinaryIO) -> Picture:
    start = stream.read(132)
    stream.seek(0)
    if not start:
        raise ValueError("the file is empty")
    if start[128:] == b"DICM":
        from retina_filters.files.formats.dicom import decode
    elif start.startswith(TIFF_SIGNATURES):
        from retina_filters.files.formats.tiff import decode
    else:
        from retina_filters.files.formats.bitmap import decode
    picture = decode(stream)
    if picture.pixels.size == 0:
        raise ValueError("it holds no pixels")
    return picture
