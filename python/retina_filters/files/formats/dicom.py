"""DICOM photographs. Of the tags, only pixel spacing and laterality leave this module."""

import math
from typing import BinaryIO

import imagecodecs
import numpy as np
import pydicom
from pydicom.encaps import get_frame
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import get_expected_length
from pydicom.uid import JPEGBaseline8Bit, JPEGLossless, JPEGLosslessSV1

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import check_size
from retina_filters.files.formats.jpeg import decode_jpeg
from retina_filters.files.formats.picture import Picture, Side
from retina_filters.files.formats.samples import to_full_range

YBR = ("YBR_FULL", "YBR_FULL_422")
READABLE = ("RGB", "MONOCHROME1", "MONOCHROME2", "PALETTE COLOR", "YBR_ICT", "YBR_RCT", *YBR)
# Converters fill PixelSpacing with 1 mm, or with a screen's or a printer's dots.
MIN_PIXEL_UM, MAX_PIXEL_UM, MAX_FRAME_UM = 0.5, 80, 40_000
SQUARE_TOLERANCE = 0.01
LATERALITY_TAGS = ("ImageLaterality", "Laterality")
SIDES: dict[str, Side] = {"L": "left", "R": "right"}


def decode(stream: BinaryIO) -> Picture:
    dataset = pydicom.dcmread(stream)
    if "PixelData" not in dataset:
        raise ValueError("the DICOM data holds no picture, or is truncated")
    check_size("the picture", dataset.Rows, dataset.Columns)
    space, bits = dataset.PhotometricInterpretation, dataset.BitsStored
    if int(dataset.get("NumberOfFrames") or 1) > 1:
        raise ValueError(f"it holds {dataset.NumberOfFrames} frames; save one picture to a file")
    if space not in READABLE:
        raise ValueError(f"its colour space, {space}, is not one of {', '.join(READABLE)}")
    if dataset.PixelRepresentation != 0 or bits > 16:
        raise ValueError("its samples are signed or longer than 16 bits, unlike a photograph's")

    pixels = _samples(dataset)
    if space == "PALETTE COLOR":
        pixels = np.asarray(apply_color_lut(pixels, dataset))
    else:
        pixels = to_full_range(pixels, bits)
    if space == "MONOCHROME1":
        pixels = ~pixels
    return Picture(pixels, _pixel_size_um(dataset), _side(dataset))


def _pixel_size_um(dataset: pydicom.Dataset) -> float | None:
    """Only PixelSpacing is measured on the retina; other spacings are the sensor's or a film's."""
    try:
        down, across = (1000 * float(millimetres) for millimetres in dataset.PixelSpacing)
    except (AttributeError, TypeError, ValueError):
        return None
    is_plausible = (
        MIN_PIXEL_UM <= across <= MAX_PIXEL_UM
        and across * min(dataset.Rows, dataset.Columns) <= MAX_FRAME_UM
    )
    is_square = math.isclose(down, across, rel_tol=SQUARE_TOLERANCE)
    return round((down + across) / 2, 6) if is_plausible and is_square else None


def _side(dataset: pydicom.Dataset) -> Side | None:
    """None for both eyes, and where the picture's tag contradicts that of its series."""
    codes = {str(dataset.get(tag) or "").strip().upper() for tag in LATERALITY_TAGS} - {""}
    return SIDES.get(codes.pop()) if len(codes) == 1 else None


def _samples(dataset: pydicom.Dataset) -> Array:
    """Grey or RGB samples, with YBR converted exactly once."""
    syntax = dataset.file_meta.TransferSyntaxUID
    is_ybr = dataset.PhotometricInterpretation in YBR
    # pydicom converts a baseline frame a second time if it has an Adobe marker.
    if is_ybr and syntax == JPEGBaseline8Bit:
        return decode_jpeg(_jpeg_frame(dataset), is_grey=False)
    # It has no decoder of its own for these.
    if not is_ybr and syntax in (JPEGLossless, JPEGLosslessSV1):
        space = "RGB" if dataset.SamplesPerPixel == 3 else None
        return np.asarray(imagecodecs.jpeg8_decode(_jpeg_frame(dataset), colorspace=space))
    if not syntax.is_compressed and len(dataset.PixelData) < get_expected_length(dataset):
        raise ValueError("the DICOM data is truncated")
    return dataset.pixel_array


def _jpeg_frame(dataset: pydicom.Dataset) -> bytes:
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    if b"\xff\xd9" not in frame[-16:]:
        raise ValueError("the DICOM data is truncated")
    return frame
