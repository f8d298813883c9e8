"""JPEG pixels. Most decoders fill in whatever is missing with grey, and only print a warning."""

import re

import simplejpeg

from retina_filters.base.arrays import Array

# libjpeg's other warnings, such as padding before a marker, are common in sound files.
LOST_PIXELS = re.compile("premature end|bad Huffman|bad arithmetic|instead of RST", re.IGNORECASE)


def decode_jpeg(data: bytes, *, is_grey: bool) -> Array:
    space = "GRAY" if is_grey else "RGB"
    try:
        pixels: Array = simplejpeg.decode_jpeg(data, space, strict=True)
    except ValueError as error:
        if LOST_PIXELS.search(str(error)) or b"\xff\xd9" not in data[data.rfind(b"\xff\xda") :]:
            raise ValueError(f"the JPEG data is truncated or damaged ({error})") from error
        pixels = simplejpeg.decode_jpeg(data, space, strict=False)
    return pixels[..., 0] if is_grey else pixels
