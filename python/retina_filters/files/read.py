"""Files to arrays. The format is told from the content, never from the name."""

from __future__ import annotations

import importlib
import io
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Protocol, cast

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import MAX_PIXELS, check_size
from retina_filters.base.marks import split_alpha
from retina_filters.files.formats.picture import Picture
from retina_filters.files.formats.samples import HEADER_BYTES, max_file_bytes

MAX_FILE_BYTES = 16 * MAX_PIXELS
SMALL_FILE_BYTES = 4 * HEADER_BYTES  # reading such a file whole costs little more than its header
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
JPEG_2000_SIGNATURES = (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51")
GZIP_SIGNATURE = b"\x1f\x8b"


class Decoder(Protocol):
    """A module of `formats`."""

    def size(self, stream: BinaryIO) -> tuple[int, int]: ...

    def decode(self, stream: BinaryIO) -> Picture: ...


def read_image(path: str | os.PathLike[str]) -> Array:
    """Read a JPEG, JPEG 2000, PNG, TIFF, PNM, GIF, BMP, WebP, AVIF or DICOM picture.

    EXIF rotation is applied, palettes are looked up, 16 bits are kept, and alpha is dropped.

    Parameters
    ----------
    path : str or path
        The file, gzipped or not. Its name does not matter.

    Returns
    -------
    (H, W, 3) RGB or (H, W) grey array
        uint8 or uint16, or float from a floating-point TIFF.

    Raises
    ------
    ValueError
        If the file has lost pixels, is no picture, or has more than 150 megapixels.

    Examples
    --------
    >>> import retina_filters as rf
    >>> img = rf.read_image(rf.datasets.sample_photograph())
    >>> img.shape, img.dtype.name
    ((1411, 1411, 3), 'uint8')
    """
    return read_picture(path).pixels


def read_picture(path: str | os.PathLike[str], content: bytes | None = None) -> Picture:
    """What `read_image` gives, with a DICOM file's pixel size and side.

    `content` is the file's, from `file_content`, where the caller has read it already.
    """
    picture = decode_file(path, content)
    return replace(picture, pixels=np.ascontiguousarray(split_alpha(picture.pixels)[0]))


def file_content(path: str | os.PathLike[str]) -> bytes:
    with _opened(path) as file:
        return file.read()


def _opened(path: str | os.PathLike[str]) -> BinaryIO:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a path; got {type(path).__name__}")
    file_bytes = Path(path).stat().st_size
    if file_bytes > MAX_FILE_BYTES:
        raise ValueError(f"cannot read {path}: it is larger than {MAX_FILE_BYTES / 1e9} GB")
    if file_bytes > SMALL_FILE_BYTES:
        _check_header(path)
    return Path(path).open("rb")


def _check_header(path: str | os.PathLike[str]) -> None:
    """Refuse a picture of too many pixels before its whole file is in memory."""
    shape = (0, 0)
    with Path(path).open("rb") as file, suppress(Exception):  # decoding it names any other fault
        shape = _decoder_of(file).size(file)
    check_size(f"cannot read {path}: the picture", *shape)


def decode_file(path: str | os.PathLike[str], content: bytes | None = None) -> Picture:
    with _opened(path) if content is None else io.BytesIO(content) as file:
        try:
            stream: BinaryIO = file if file.seekable() else io.BytesIO(file.read(MAX_FILE_BYTES))
            if _start_of(stream).startswith(GZIP_SIGNATURE):
                stream = _gunzipped(stream)
            picture = _decoder_of(stream).decode(stream)
            if picture.pixels.size == 0:
                raise ValueError("it holds no pixels")
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # each decoder has exceptions of its own
            cause = error if type(error) is ValueError else f"it is truncated or damaged ({error})"
            raise ValueError(f"cannot read {path}: {cause}") from error
    return picture


def _gunzipped(packed: BinaryIO) -> BinaryIO:
    """No more of it than a picture of the size in its header can need."""
    import gzip

    stream = cast(BinaryIO, gzip.GzipFile(fileobj=packed))
    data = stream.read(HEADER_BYTES)
    if len(data) == HEADER_BYTES:
        limit = max_file_bytes(*_decoder_of(stream).size(stream))
        stream.seek(0)
        data = stream.read(limit)
        if len(data) == limit:
            raise ValueError("it unpacks to far more than its picture needs")
    return io.BytesIO(data)


def _start_of(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(132)
    stream.seek(0)
    return start


def _decoder_of(stream: BinaryIO) -> Decoder:
    """Each is imported only when it is needed, since their libraries are slow to load."""
    start = _start_of(stream)
    if not start:
        raise ValueError("the file is empty")
    if start[128:] == b"DICM":
        name = "dicom"
    elif start.startswith(TIFF_SIGNATURES):
        name = "tiff"
    else:
        name = "jpeg2000" if start.startswith(JPEG_2000_SIGNATURES) else "bitmap"
    return cast(Decoder, importlib.import_module(f"retina_filters.files.formats.{name}"))
