"""JPEG, PNG, PNM, GIF, BMP, WebP and AVIF files. Of most, Pillow reads only the header.

Pillow would cut 16-bit colour to 8 bits, and OpenCV cannot tell a size without decoding.
"""

import io
import re
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    ImageFile,
    PngImagePlugin,
    PpmImagePlugin,
    WebPImagePlugin,
)

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import check_size
from retina_filters.base.pillow import orientation_in, pixels_of, upright
from retina_filters.files.formats import jpeg
from retina_filters.files.formats.picture import Picture
from retina_filters.files.formats.samples import HEADER_BYTES, to_full_range

# Called directly, because Image.open has a size limit of its own that only a global can change.
PARSERS: dict[bytes, Callable[[BinaryIO], ImageFile.ImageFile]] = {
    rb"\x89PNG": PngImagePlugin.PngImageFile,
    rb"GIF8": GifImagePlugin.GifImageFile,
    rb"BM": BmpImagePlugin.BmpImageFile,
    rb"P[1-6f]\s": PpmImagePlugin.PpmImageFile,
    rb"RIFF....WEBP": WebPImagePlugin.WebPImageFile,
    rb"....ftyp.{0,40}avi[fs]": AvifImagePlugin.AvifImageFile,
}
BMP_RUN_LENGTH = (1, 2)  # OpenCV refuses ImageMagick's
PNM_WHITE = re.compile(rb"P([2356])(?:(?:\s|#[^\r\n]*+)++(\d++)){3}")


def size(stream: BinaryIO) -> tuple[int, int]:
    data = stream.read(HEADER_BYTES)
    header = jpeg.frame_of(data) if data.startswith(jpeg.START) else _header(data)
    return header.height, header.width


def decode(stream: BinaryIO) -> Picture:
    data = stream.read()
    if data.startswith(jpeg.START):
        frame = jpeg.frame_of(data)
        check_size("the picture", frame.height, frame.width)
        pixels = to_full_range(jpeg.decode_jpeg(data), 2**frame.bits - 1)
        return Picture(upright(pixels, orientation_in(jpeg.exif_of(data))))

    header = _header(data)
    check_size("the picture", header.height, header.width)
    if getattr(header, "is_animated", False):
        raise ValueError("it holds several frames; save one picture to a file")
    if header.format == "AVIF" or header.info.get("compression") in BMP_RUN_LENGTH:
        return Picture(np.array(pixels_of(header)))
    pixels, exif = _decode_with_opencv(data)
    if pnm := PNM_WHITE.match(data):
        is_stretched = pnm[1] in b"23" and int(pnm[2]) < 255  # OpenCV does that to 8-bit text
        pixels = pixels if is_stretched else to_full_range(pixels, int(pnm[2]))
    return Picture(upright(pixels, orientation_in(exif or header.info.get("exif", b""))))


def _decode_with_opencv(data: bytes) -> tuple[Array, bytes]:
    import cv2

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
    for signature, parser in PARSERS.items():
        if re.match(signature, data, re.DOTALL):
            return parser(io.BytesIO(data))
    raise ValueError(
        "it is not a JPEG, JPEG 2000, PNG, TIFF, PNM, GIF, BMP, WebP, AVIF or DICOM picture, "
        "or its header is truncated or damaged"
    )
