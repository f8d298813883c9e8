"""TIFF, through tifffile: OpenCV misreads planar and semi-transparent files."""

from typing import BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from retina_filters.base.image_rule import check_size
from retina_filters.files.formats.picture import Picture
from retina_filters.files.formats.samples import to_full_range, upright

READABLE = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)


def decode(stream: BinaryIO) -> Picture:
    # These formats' metadata can point to other files, which tifffile would read instead.
    with tifffile.TiffFile(stream, is_ome=False, is_mmstack=False, is_ndtiff=False) as tiff:
        if not tiff.series:
            raise ValueError("the TIFF data is truncated or damaged")
        page = tiff.series[0].keyframe
        check_size("the picture", page.imagelength, page.imagewidth)
        if tiff.series[0].size != page.size or page.imagedepth > 1 or page.samplesperpixel > 4:
            raise ValueError("it holds a stack of pages or channels; save one picture to a file")
        is_jpeg = page.compression == COMPRESSION.JPEG and page.photometric == PHOTOMETRIC.YCBCR
        if not (is_jpeg or page.photometric in READABLE):
            raise ValueError(f"its colour space, {PHOTOMETRIC(page.photometric).name}, is not RGB")
        pieces = list(zip(page.dataoffsets, page.databytecounts, strict=True))
        if not pieces or any(start + size > tiff.filehandle.size for start, size in pieces):
            raise ValueError("the TIFF data is truncated")
        pixels = page.asarray(squeeze=False, maxworkers=1)
        palette = page.colormap
        orientation = page.tags.valueof("Orientation", 1)

    # tifffile's axes are separate samples, depth, rows, columns and interleaved samples.
    pixels = np.moveaxis(pixels, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    if page.photometric == PHOTOMETRIC.PALETTE and palette is not None:
        colours = palette.T >> (8 if palette.max() > 255 else 0)
        pixels = colours.astype(np.uint8).take(pixels[..., 0], axis=0)
    elif pixels.dtype.kind in "bu" and page.bitspersample <= 16:
        pixels = to_full_range(pixels, page.bitspersample)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels[..., 0] = 1 - pixels[..., 0] if pixels.dtype.kind == "f" else ~pixels[..., 0]
    return Picture(upright(pixels, orientation))
