"""One JPEG stream gets one verdict, whether it stands alone or sits in DICOM or TIFF."""

import re

import imagecodecs
import numpy as np
import pytest
from pydicom import uid

from helpers.encoders import dicom, jpeg_2000, lossless_jpeg, pillow, tiff

END, SCAN = b"\xff\xd9", b"\xff\xda"
CONTAINERS = {
    "alone": lambda rgb, stream: stream,
    "dicom": lambda rgb, stream: dicom(rgb, frame=stream),
    "tiff": lambda rgb, stream: tiff(
        iter([stream]),
        shape=rgb.shape,
        dtype=rgb.dtype,
        compression="jpeg",
        rowsperstrip=len(rgb),
    ),
}
STREAMS = {
    "baseline": lambda rgb: pillow(rgb, "JPEG", quality=95),
    "progressive": lambda rgb: pillow(rgb, "JPEG", quality=95, progressive=True),
    "restarts": lambda rgb: pillow(rgb, "JPEG", quality=95, restart_marker_rows=1),
    "lossless": lossless_jpeg,
}


def stray(data):
    at = data.index(b"\xff\xc4")
    return data[:at] + b"\0\1" + data[at:]


def padded_inside(data):
    """Zeros before the first marker that follows coded data."""
    at = re.compile(rb"\xff[^\0]").search(data, data.index(SCAN) + 2).start()
    return data[:at] + bytes(30) + data[at:]


def cut(data, share):
    start = data.index(SCAN)
    return data[: start + int((len(data) - start) * share)]


ODDITIES = {
    "stray bytes in the header": stray,
    "blanked Exif": lambda data: data[:2] + b"\xff\xe1\0\x6cExif" + bytes(102) + data[2:],
    "a thumbnail in a comment": lambda data: data[:2] + b"\xff\xfe\0\6" + SCAN + END + data[2:],
    "a later JFIF": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2"),
    "notes at the end": lambda data: data + b"camera notes" + SCAN,
    "padding before the end": lambda data: data[:-2] + bytes(400) + END,
    "padding inside": padded_inside,
    "fill before the end": lambda data: padded_inside(data)[:-2] + b"\xff\xff" + END,
    "no end marker": lambda data: data[:-2],
}
LOSSES = {
    "half": lambda data: cut(data, 0.5),
    "half, then an end": lambda data: cut(data, 0.5) + END,
    "nearly all, then an end": lambda data: cut(data, 0.97) + END,
    "half, then zeros": lambda data: cut(data, 0.5) + bytes(20000),
    "after stray bytes": lambda data: cut(stray(data), 0.8) + END,
    "after padding": lambda data: cut(padded_inside(data), 0.9) + END,
    "a piece of the middle": lambda data: cut(data, 0.4) + data[len(cut(data, 0.6)) :],
    "its last scan": lambda data: data[: data.rindex(SCAN)] + END,
}


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("oddity", ODDITIES)
def test_harmless_oddities_change_no_pixel(read, rgb, stream, oddity):
    data = STREAMS[stream](rgb)
    for contain in CONTAINERS.values():
        assert np.array_equal(read(contain(rgb, ODDITIES[oddity](data))), read(data))


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("loss", LOSSES)
def test_lost_pixels_are_refused(read, rgb, stream, loss):
    data = LOSSES[loss](STREAMS[stream](rgb))
    for contain in CONTAINERS.values():
        with pytest.raises(ValueError, match="truncated or damaged"):
            read(contain(rgb, data))


def test_zeros_in_place_of_the_second_half_are_refused(read, rgb):
    with pytest.raises(ValueError, match="truncated or damaged"):
        read(cut(STREAMS["baseline"](rgb), 0.5) + bytes(20000) + END)


def test_half_a_frame_of_another_codec_is_refused(read, rgb):
    deep = rgb * np.uint16(16)
    for pixels, bits, frame, syntax in [
        (deep, 12, imagecodecs.jpeg8_encode(deep, 95, bitspersample=12), uid.JPEGExtended12Bit),
        (rgb, 8, imagecodecs.jpegls_encode(rgb), uid.JPEGLSLossless),
        (rgb, 8, jpeg_2000(rgb), uid.JPEG2000Lossless),
    ]:
        with pytest.raises(ValueError, match="truncated or damaged"):
            read(dicom(pixels, "RGB", bits, frame[: len(frame) // 2] + END, syntax))
