"""PNG for masks and other pictures of flat colours.

libpng spends as long on a mask as the network that made it. zlib-ng, with no row filter, is four
times as fast.
"""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY, RGB = 0, 2
LEVEL = 2  # level 1 doubles the file, and saves little time


def encode_flat_png(*channels: NDArray[np.bool_]) -> bytes:
    """One mask as grey, or three as red, green and blue. Each is written as 0 and 255."""
    from imagecodecs import zlibng_encode

    height, width = channels[0].shape
    scanlines = bytearray(height * (1 + width * len(channels)))  # each starts with its filter
    rows = np.frombuffer(scanlines, np.uint8).reshape(height, -1)
    if len(channels) == 1:
        np.multiply(channels[0], np.uint8(255), out=rows[:, 1:])
    else:
        for index, channel in enumerate(channels):
            at = np.flatnonzero(channel)
            rows.ravel()[3 * at + at // width + 1 + index] = 255
    header = struct.pack(">2I5B", width, height, 8, GREY if len(channels) == 1 else RGB, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlibng_encode(scanlines, level=LEVEL), b"IEND"
    return SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
