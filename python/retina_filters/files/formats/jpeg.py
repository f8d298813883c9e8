"""JPEG pixels, from a file, a DICOM frame or a TIFF strip.

libjpeg fills in whatever is missing with grey, and tells only its first warning. So it is given
the segments that hold pixels and nothing else, and a warning is then about the pixels.
"""

import math
import re
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import simplejpeg

from retina_filters.base.arrays import Array

START, END, FILL = b"\xff\xd8", b"\xff\xd9", b"\xff"
SCAN, JFIF, EXIF, ADOBE = 0xDA, 0xE0, 0xE1, 0xEE
RESTART_INTERVAL = 0xDD
TABLES = (0xC4, 0xCC, 0xDB, RESTART_INTERVAL)
SEQUENTIAL, PROGRESSIVE, LOSSLESS, JPEG_LS = (0xC0, 0xC1, 0xC9), (0xC2, 0xCA), (0xC3,), (0xF7,)
MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
RESTART = re.compile(rb"\xff[\xd0-\xd7]")
END_OF_INTERVAL = re.compile(rb"(?<!\xff)(?=\xff+[\xd0-\xd7])|\Z")
EXTRANEOUS = re.compile(r"(\d+) extraneous bytes")
MAX_STRAY_BYTES = 64  # more than this after a scan, unless it is filler, is data that was skipped
LOOK_AHEAD_BYTES = 16  # how far libjpeg's count of them may be off
DAMAGED = "the JPEG data is truncated or damaged"


class Segment(NamedTuple):
    marker: int
    body: bytes
    coded: bytes = b""  # what follows a scan's header


class Frame(NamedTuple):
    """A stream's header. Each component is its id, its sampling and its quantisation table."""

    marker: int
    bits: int
    height: int
    width: int
    components: list[tuple[int, int, int]]


def frame_of(data: bytes) -> Frame:
    return _frame_in(_segments(data))


def _frame_in(segments: Iterable[Segment]) -> Frame:
    for segment in segments:
        if segment.marker in (*SEQUENTIAL, *PROGRESSIVE, *LOSSLESS, *JPEG_LS):
            components = list(struct.iter_unpack("BBB", segment.body[6:]))
            bits, height, width = struct.unpack_from(">BHH", segment.body)
            return Frame(segment.marker, bits, height, width, components)
    raise ValueError(DAMAGED)


def exif_of(data: bytes) -> bytes:
    for segment in _segments(data):
        if segment.marker == EXIF and segment.body.startswith(b"Exif"):
            return segment.body
        if segment.marker in (*SEQUENTIAL, *PROGRESSIVE, *LOSSLESS):
            break
    return b""


def decode_jpeg(data: bytes, *, is_tagged_rgb: bool = False, keep_alpha: bool = False) -> Array:
    """Grey or RGB samples; from a lossless stream, the samples as they are stored.

    The container's word, `is_tagged_rgb`, counts only where the stream does not tell its colours.
    Four components are CMYK, or RGBA with `keep_alpha`.
    """
    segments = list(_segments(data))
    frame = _frame_in(segments)
    _check_scans(frame, [one.body for one in segments if one.marker == SCAN])
    if any(one.marker == RESTART_INTERVAL for one in segments):
        _check_restarts(frame, segments)
    transform = _colour_transform(frame, segments, is_tagged_rgb)
    kept = [Segment(ADOBE, b"Adobe\0\x64\0\0\0\0" + bytes([transform]))]
    for one in segments:
        if one.marker == SCAN and frame.marker in SEQUENTIAL:
            # Some cameras leave this range of coefficients blank, which draws a warning.
            kept.append(Segment(SCAN, one.body[:-3] + b"\0\x3f\0", one.coded))
        elif one.marker in (frame.marker, SCAN, *TABLES):
            kept.append(one)
    has_alpha = keep_alpha and len(frame.components) in (2, 4)
    if frame.bits != 8 or frame.marker in LOSSLESS or has_alpha:
        return _decode_without_warnings(frame, kept)
    return _decode_with_warnings(frame, kept)


def _segments(data: bytes) -> Iterator[Segment]:
    """Stray bytes between segments are passed over, as is whatever follows the picture."""
    found = MARKER.search(data)
    while found and found[0] != END:
        start, marker = found.end(), found[0][1]
        end = start + max(2, int.from_bytes(data[start : start + 2]))
        if end > len(data):
            raise ValueError(DAMAGED)
        found = MARKER.search(data, end)
        coded = b""
        if marker == SCAN:
            coded = data[end : found.start()] if found else data[end:].rstrip(b"\0")
        yield Segment(marker, data[start + 2 : end], coded.rstrip(FILL))


def _check_scans(frame: Frame, scans: list[bytes]) -> None:
    """Every coefficient of every component must have come, down to its last bit."""
    missing = {component[0]: 2**64 - 1 for component in frame.components}  # a bit for each
    for scan in scans:
        first, last, bits = scan[-3:] if frame.marker in PROGRESSIVE else (0, 63, 0)
        if bits & 15 == 0:
            for component in scan[1:-3:2]:
                missing[component] &= ~(2 ** (last + 1) - 2**first)
    if any(missing.values()):
        raise ValueError(f"{DAMAGED} (it ends before its last scan)")


def _check_restarts(frame: Frame, segments: list[Segment]) -> None:
    """Every interval must be there: libjpeg skips from one restart marker to the next it finds."""
    samplings = {name: divmod(sampling, 16) for name, sampling, _ in frame.components}
    unit = 1 if frame.marker in LOSSLESS else 8
    widest, tallest = (unit * max(factors) for factors in zip(*samplings.values(), strict=True))
    interval = 0
    for one in segments:
        if one.marker == RESTART_INTERVAL:
            interval = int.from_bytes(one.body)
        elif one.marker == SCAN and interval:
            across, down = samplings[one.body[1]] if one.body[0] == 1 else (1, 1)
            units = math.ceil(frame.width * across / widest) * math.ceil(
                frame.height * down / tallest
            )
            if len(RESTART.findall(one.coded)) + 1 < units / interval:
                raise ValueError(f"{DAMAGED} (an interval is missing)")


def _colour_transform(frame: Frame, segments: list[Segment], is_tagged_rgb: bool) -> int:
    """Adobe's code: 0 for samples that need no conversion, 1 for YCbCr and 2 for YCCK."""
    names = {(one.marker, one.body[:4]): one.body for one in segments}
    adobe = names.get((ADOBE, b"Adob"), b"")[11:12]
    ids, samplings, _ = zip(*frame.components, strict=True)
    if frame.marker in LOSSLESS or len(ids) != 3:
        return 2 if len(ids) == 4 and adobe == b"\2" else 0
    if adobe == b"\0" or (not adobe and bytes(ids) == b"RGB"):
        return 0
    is_ycbcr = bool(adobe) or (JFIF, b"JFIF") in names or len(set(samplings)) > 1
    return int(is_ycbcr or not is_tagged_rgb)


def _joined(segments: list[Segment]) -> bytes:
    parts = [START]
    for one in segments:
        parts += struct.pack(">BBH", 0xFF, one.marker, len(one.body) + 2), one.body, one.coded
    return b"".join([*parts, END])


def _with_junk(segments: list[Segment]) -> list[Segment]:
    """Other bytes after each coded interval. They change the pixels only if it ended early."""
    junk = b"\x55" * 256
    return [
        Segment(one.marker, one.body, one.coded and END_OF_INTERVAL.sub(junk, one.coded))
        for one in segments
    ]


def _decode_with_warnings(frame: Frame, segments: list[Segment]) -> Array:
    is_grey = len(frame.components) == 1

    def decode(segments: list[Segment], strict: bool) -> Array:
        space = "GRAY" if is_grey else "RGB"
        pixels: Array = simplejpeg.decode_jpeg(_joined(segments), space, strict=strict)
        return pixels[..., 0] if is_grey else pixels

    try:
        return decode(segments, strict=True)
    except ValueError as error:
        if "subsampling level" in str(error) and len(frame.components) == 3:
            return _decode_without_warnings(frame, segments)
        extraneous = EXTRANEOUS.search(str(error))
        if not (extraneous and _is_padding(segments, int(extraneous[1]))):
            raise ValueError(f"{DAMAGED} ({error})") from error
    # Padding is harmless, but its warning hides any later one.
    pixels = decode(segments, strict=False)
    if not np.array_equal(pixels, decode(_with_junk(segments), strict=False)):
        raise ValueError(DAMAGED)
    return pixels


def _is_padding(segments: list[Segment], unread: int) -> bool:
    """Whether the bytes that libjpeg left over are a few, or filler that it did not read into."""
    runs = [
        len(interval) - len(interval.rstrip(interval[-1:]))
        for one in segments
        for interval in END_OF_INTERVAL.split(one.coded)
    ]
    return unread <= MAX_STRAY_BYTES or any(abs(run - unread) <= LOOK_AHEAD_BYTES for run in runs)


def _decode_without_warnings(frame: Frame, segments: list[Segment]) -> Array:
    """The rarer kinds of stream need imagecodecs, which drops libjpeg's warnings."""
    import imagecodecs

    pixels = np.asarray(imagecodecs.jpeg8_decode(_joined(segments)))
    # What a single scan has lost is mid-grey up to the right edge, so most need no second look.
    edge = pixels[:, -1].reshape(len(pixels), -1)
    is_suspect = sum(one.marker == SCAN for one in segments) > 1 or bool(
        (edge == 1 << (frame.bits - 1)).all(axis=1).any()
    )
    if is_suspect and not np.array_equal(
        pixels, imagecodecs.jpeg8_decode(_joined(_with_junk(segments)))
    ):
        raise ValueError(DAMAGED)
    return pixels
