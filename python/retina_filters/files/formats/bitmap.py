"""JPEG, PNG, PPM, GIF, BMP and WebP. Pillow reads only the header.

Pillow would cut 16-bit colour to 8 bits, and OpenCV cannot tell a size without decoding.
"""

import io
from typing import BinaryIO

import cv2
import numpy as np
from PIL import (
    BmpImagePlugin,
    GifImagePlugin,
    ImageFile,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    WebPImagePlugin,
)
from PIL.Image import Exif

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import check_size
from retina_filters.files.formats.jpeg import decode_jpeg
from retina_filters.files.formats.picture import Picture
from retina_filters.files.formats.samples import upright

ORIENTATION_TAG = 274
# Called directly, because Array.open has a size limit of its own that only a global can change.
PARSERS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    GifImagePlugin.GifImageFile,
    BmpImagePlugin.BmpImageFile,
    PpmImagePlugin.PpmImageFile,
    WebPImagePlugin.WebPImageFile,
)


def decode(stream: BinaryIO) -> Picture:
    data = stream.read()
    header = _header(data)
    check_size("the picture", header.height, header.width)
    if getattr(header, "is_animated", False):
        raise ValueError("it holds several frames; save one picture to a file")
    if header.format == "JPEG":
        pixels, tags = decode_jpeg(data, is_grey=header.mode == "L"), header.info.get("exif", b"")
    else:
        pixels, tags = _decode_with_opencv(data)
    exif = Exif()
    exif.load(tags)
    return Picture(upright(pixels, exif.get(ORIENTATION_TAG, 1)))


def _decode_with_opencv(data: bytes) -> tuple[Array, bytes]:
    buffer = np.frombuffer(data, np.uint8)
    pixels, kinds, blocks = cv2.imdecodeWithMetadata(buffer, flags=cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("its data is truncated or damaged")
    if pixels.ndim == 3:
        order = cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
        pixels = cv2.cvtColor(pixels, order)
    metadata = {int(kind): block.tobytes() for kind, block in zip(kinds, blocks, strict=True)}
    return pixels, metadata.get(cv2.IMAGE_METADATA_EXIF, b"")


def _header(data: bytes) -> ImageFile.ImageFile:
    for parser in PARSERS:
        try:
            # WebP's parser has no check of its own for another format's bytes.
            if parser.format != "WEBP" or data[8:12] == b"WEBP":
                return parser(io.BytesIO(data))
        except SyntaxError:
            continue
    raise ValueError(
        "it is not a JPEG, PNG, TIFF, PPM, GIF, BMP, WebP or DICOM picture, "
        "or its header is truncated or damaged"
    )
