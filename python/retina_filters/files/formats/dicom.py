"""DICOM photographs. Of the tags, only pixel spacing and laterality leave this module."""

import io
import itertools
import math
import struct
import zlib
from typing import BinaryIO

import imagecodecs
import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_partial, read_preamble
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import get_expected_length, pixel_array

from retina_filters.base.arrays import Array, shape_of, whole
from retina_filters.base.image_rule import Photograph, check_size
from retina_filters.base.resample import resample_photograph
from retina_filters.files.formats import jpeg
from retina_filters.files.formats.jpeg2000 import codestream_of
from retina_filters.files.formats.picture import Picture, Side
from retina_filters.files.formats.samples import (
    HEADER_BYTES,
    from_ycbcr,
    max_file_bytes,
    to_full_range,
)

YBR = ("YBR_FULL", "YBR_FULL_422")
GREY = ("MONOCHROME1", "MONOCHROME2", "PALETTE COLOR")
READABLE = ("RGB", "YBR_ICT", "YBR_RCT", *YBR, *GREY)
UNREADABLE = ("YBR_PARTIAL_420", "YBR_PARTIAL_422", "XYB", "HSV", "ARGB", "CMYK")
META_GROUP, PIXEL_DATA = 2, 0x7FE00010
MAX_PADDING_BYTES = 4096
TRUNCATED = "the DICOM data is truncated"
MISFIT = "its frame is not of the size that its tags say"
# Converters fill PixelSpacing with 1 mm, or with a screen's or a printer's dots.
MIN_PIXEL_UM, MAX_PIXEL_UM, MAX_FRAME_UM = 0.5, 80, 40_000
OCT_CONVERTER_PIXEL_UM = 10  # what it states for every Heidelberg photograph, unless it is told
SQUARE_TOLERANCE = 0.01
MAX_ASPECT = 2.1  # a more oblong pixel is an OCT scan's, which a converter copied
ASPECT_TAGS = ("PixelSpacing", "PixelAspectRatio", "ImagerPixelSpacing")
LATERALITY_TAGS = ("ImageLaterality", "Laterality")
SIDES: dict[str, Side] = {"L": "left", "R": "right"}


def size(stream: BinaryIO) -> tuple[int, int]:
    dataset = _checked_dataset(io.BytesIO(stream.read(HEADER_BYTES)), last_tag=PIXEL_DATA - 1)
    return dataset.Rows, dataset.Columns


def decode(stream: BinaryIO) -> Picture:
    dataset = _checked_dataset(stream, last_tag=PIXEL_DATA)
    check_size("the picture", dataset.Rows, dataset.Columns)
    space = dataset.PhotometricInterpretation
    pixels, bits, may_be_ybr = _samples(dataset)
    if space == "PALETTE COLOR":
        pixels = np.asarray(apply_color_lut(pixels, dataset))
    elif bits == 16 and pixels.max() <= 255:  # converters widen 8 bits, and do not say so
        pixels = pixels.astype(np.uint8)
    else:
        pixels = to_full_range(pixels, 2 ** min(bits, dataset.BitsStored) - 1)
    if space in YBR and may_be_ybr:
        pixels = from_ycbcr(pixels)
    if space == "MONOCHROME1":
        pixels = ~pixels
    square = _with_square_pixels(pixels, _pixel_aspect(dataset))
    stored_shape = None if square is pixels else shape_of(pixels)
    return Picture(square, _pixel_size_um(dataset), _side(dataset), stored_shape)


def _checked_dataset(stream: BinaryIO, last_tag: int) -> Dataset:
    try:
        dataset = _dataset(stream, last_tag)
        _count_unstated_channels(dataset)
        has_picture = ("PixelData" if last_tag == PIXEL_DATA else "Rows") in dataset
        fault = _fault_of(dataset) if has_picture else "it holds no picture, or is truncated"
    except MemoryError:
        raise
    except Exception:  # pydicom's messages quote the file, and so perhaps the patient
        fault = "its DICOM tags are truncated or damaged"
    if fault:
        raise ValueError(fault)
    return dataset


def _count_unstated_channels(dataset: Dataset) -> None:
    """Give RGB its three samples, where OCT-Converter states one. Their length is checked later."""
    if (dataset.get("PhotometricInterpretation"), dataset.get("SamplesPerPixel")) == ("RGB", 1):
        dataset.SamplesPerPixel, dataset.PlanarConfiguration = 3, 0


def _fault_of(dataset: Dataset) -> str:
    space, frames = dataset.PhotometricInterpretation, int(dataset.get("NumberOfFrames") or 1)
    if frames > 1:
        return f"it holds {frames} frames; save one picture to a file"
    if space not in READABLE:
        name = space if space in UNREADABLE else "unknown"
        return f"its colour space, {name}, is not one of {', '.join(READABLE)}"
    if int(dataset.SamplesPerPixel) != (1 if space in GREY else 3):
        return f"its number of channels does not fit its colour space, {space}"
    if dataset.PixelRepresentation != 0 or not dataset.BitsStored <= dataset.BitsAllocated <= 16:
        return "its samples are signed or longer than 16 bits, unlike a photograph's"
    return "" if dataset.Rows > 0 and dataset.Columns > 0 else "it holds no pixels"


def _dataset(stream: BinaryIO, last_tag: int) -> Dataset:
    """pydicom's dcmread would inflate a deflated file whatever its size."""

    def is_past(tag: int, *_: object) -> bool:
        return tag == 0 or tag > last_tag  # zeros that pad a file read as tag 0

    read_preamble(stream, force=False)
    meta = read_dataset(stream, False, True, stop_when=lambda tag, *_: tag >> 16 != META_GROUP)
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        stream.seek(0)
        return read_partial(stream, stop_when=is_past)
    packed = stream.read()

    def inflated(limit: int) -> BinaryIO:
        return io.BytesIO(zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, limit))

    tags = read_dataset(inflated(HEADER_BYTES), False, True, stop_when=is_past)
    limit = max_file_bytes(tags.get("Rows", 0), tags.get("Columns", 0))
    dataset = read_dataset(inflated(limit), False, True, stop_when=is_past)
    dataset.file_meta = FileMetaDataset(meta)
    return dataset


def _samples(dataset: Dataset) -> tuple[Array, int, bool]:
    """The samples, their bits, and whether they are still in the colour space of the tags."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in uid.UncompressedTransferSyntaxes:
        return _uncompressed(dataset), dataset.BitsStored, True
    data = get_frame(dataset.PixelData, 0, number_of_frames=1)
    shape = (dataset.Rows, dataset.Columns, dataset.SamplesPerPixel)
    if syntax == uid.RLELossless:
        return _run_length(data, shape, dataset.BitsAllocated // 8), dataset.BitsStored, True
    if syntax in uid.JPEG2000TransferSyntaxes:
        header = codestream_of(data)
        if (header.height, header.width, header.channels) != shape:
            raise ValueError(MISFIT)
        pixels = imagecodecs.jpeg2k_decode(data[header.start :])
        return pixels, header.bits, not header.has_colour_transform
    if not data.startswith(jpeg.START):
        raise ValueError("its frame is truncated, or is not JPEG, JPEG-LS, JPEG 2000 or RLE")
    frame = jpeg.frame_of(data)
    if (frame.height, frame.width, len(frame.components)) != shape:
        raise ValueError(MISFIT)
    if frame.marker in jpeg.JPEG_LS:
        pixels = np.asarray(imagecodecs.jpegls_decode(data))
        is_planar = pixels.shape[:2] != shape[:2]
        return np.moveaxis(pixels, 0, -1) if is_planar else pixels, frame.bits, True
    pixels = jpeg.decode_jpeg(data, is_tagged_rgb=dataset.PhotometricInterpretation == "RGB")
    return pixels, frame.bits, frame.marker in jpeg.LOSSLESS


def _uncompressed(dataset: Dataset) -> Array:
    spare = len(dataset.PixelData) - get_expected_length(dataset)
    if not 0 <= spare <= MAX_PADDING_BYTES:
        raise ValueError(TRUNCATED if spare < 0 else MISFIT)
    return pixel_array(dataset, raw=True, index=0)


def _run_length(data: bytes, shape: tuple[int, int, int], depth: int) -> Array:
    """One PackBits plane for each byte of a pixel. pydicom would unpack any amount, in Python."""
    height, width, channels = shape
    starts = struct.unpack_from(f"<{channels * depth}I", data, 4)
    planes = []
    for start, end in itertools.pairwise([*starts, len(data)]):
        room = height * width + 2  # encoders pad a plane to an even length
        try:
            plane = imagecodecs.packbits_decode(data[start:end], out=room)
        except imagecodecs.PackbitsError as error:
            raise ValueError(f"{MISFIT}, or is truncated") from error
        if len(plane) < height * width:
            raise ValueError(TRUNCATED)
        planes.append(np.frombuffer(plane, np.uint8, height * width).reshape(height, width))
    pixels = np.dstack(planes).view(f">u{depth}").astype(f"u{depth}", copy=False)
    return pixels if channels > 1 else pixels[..., 0]


def _down_and_across(dataset: Dataset, tag: str) -> tuple[float, float] | None:
    """Return a tag's two positive numbers, or None if it holds anything else."""
    try:
        down, across = map(float, dataset.get(tag))
    except (TypeError, ValueError):
        return None
    return (down, across) if 0 < down < math.inf and 0 < across < math.inf else None


def _pixel_aspect(dataset: Dataset) -> float:
    """Return a pixel's height over its width, or 1 if no tag gives a credible ratio."""
    stated = (_down_and_across(dataset, tag) for tag in ASPECT_TAGS)
    down, across = next(filter(None, stated), (1, 1))
    is_square = math.isclose(down, across, rel_tol=SQUARE_TOLERANCE)
    return down / across if not is_square and 1 / MAX_ASPECT <= down / across <= MAX_ASPECT else 1


def _with_square_pixels(pixels: Array, aspect: float) -> Array:
    """Stretch the picture along its pixels' longer side, which loses no detail."""
    if aspect == 1:
        return pixels
    height, width = shape_of(pixels)
    shape = (round(height * aspect), width) if aspect > 1 else (height, round(width / aspect))
    check_size("the picture, with its pixels made square,", *shape)
    levels = resample_photograph(Photograph(pixels, False), whole(pixels), shape, 1)
    levels = levels if pixels.ndim == 3 else levels[..., 1]
    if pixels.dtype == np.uint8:
        return np.rint(levels / np.float32(257)).astype(np.uint8)
    return levels


def _pixel_size_um(dataset: Dataset) -> float | None:
    """Only PixelSpacing is measured on the retina; other spacings are the sensor's or a film's."""
    if not (millimetres := _down_and_across(dataset, "PixelSpacing")):
        return None
    finer, coarser = (1000 * side for side in sorted(millimetres))
    if math.isclose(finer, coarser, rel_tol=SQUARE_TOLERANCE):
        size_um = round((finer + coarser) / 2, 6)
    elif _pixel_aspect(dataset) != 1:
        size_um = round(finer, 6)
    else:
        return None
    is_converted = dataset.get("SOPClassUID") == uid.OphthalmicTomographyImageStorage
    is_placeholder = is_converted and size_um == OCT_CONVERTER_PIXEL_UM
    is_plausible = (
        MIN_PIXEL_UM <= size_um <= MAX_PIXEL_UM
        and size_um * min(dataset.Rows, dataset.Columns) <= MAX_FRAME_UM
    )
    return size_um if is_plausible and not is_placeholder else None


def _side(dataset: Dataset) -> Side | None:
    """None for both eyes, and where the picture's tag contradicts that of its series."""
    codes = {str(dataset.get(tag) or "").strip().upper() for tag in LATERALITY_TAGS} - {""}
    return SIDES.get(codes.pop()) if len(codes) == 1 else None
