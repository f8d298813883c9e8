"""JPEG 2000 and its high-throughput form, as a bare codestream or inside a JP2 file."""

import struct
from dataclasses import dataclass
from typing import BinaryIO

import imagecodecs

from retina_filters.base.image_rule import check_size
from retina_filters.files.formats.picture import Picture
from retina_filters.files.formats.samples import HEADER_BYTES, to_full_range

START, CODING_STYLE = b"\xff\x4f\xff\x51", b"\xff\x52"


@dataclass(frozen=True)
class Codestream:
    """A stream's header. If it has a colour transform, the decoder gives RGB."""

    start: int
    height: int
    width: int
    channels: int
    bits: int
    has_colour_transform: bool


def codestream_of(data: bytes) -> Codestream:
    start = data.find(START)
    if start < 0:
        raise ValueError("the JPEG 2000 data is truncated or damaged")
    right, bottom, left, top, channels, depth = struct.unpack_from(">4I16xHB", data, start + 8)
    if depth >= 16 or channels > 4:
        raise ValueError("its samples are signed, longer than 16 bits or in more than 4 channels")
    at = start + 2
    while data[at : at + 2] != CODING_STYLE:
        at += 2 + struct.unpack_from(">H", data, at + 2)[0]
    return Codestream(start, bottom - top, right - left, channels, depth + 1, data[at + 8] != 0)


def size(stream: BinaryIO) -> tuple[int, int]:
    header = codestream_of(stream.read(HEADER_BYTES))
    return header.height, header.width


def decode(stream: BinaryIO) -> Picture:
    data = stream.read()
    header = codestream_of(data)
    check_size("the picture", header.height, header.width)
    pixels = imagecodecs.jpeg2k_decode(data)
    is_palette = pixels.ndim == 3 and header.channels == 1
    return Picture(pixels if is_palette else to_full_range(pixels, 2**header.bits - 1))
