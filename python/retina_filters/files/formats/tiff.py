"""TIFF, through tifffile: OpenCV misreads planar and semi-transparent files."""

import math
from typing import BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC, PLANARCONFIG, TiffFile, TiffPage

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import check_size
from retina_filters.base.pillow import upright
from retina_filters.files.formats.jpeg import END, decode_jpeg, frame_of
from retina_filters.files.formats.picture import Picture
from retina_filters.files.formats.samples import to_full_range

READABLE = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
MAX_PAGES = 64  # a picture with its thumbnails, or a pyramid
SHAPE_TOLERANCE = 0.05  # between a thumbnail's proportions and its picture's
JPEG_BLOCK = 16
STACK = "it holds a stack of pages or channels; save one picture to a file"
TRUNCATED = "the TIFF data is truncated or damaged"


def size(stream: BinaryIO) -> tuple[int, int]:
    with _open(stream) as tiff:
        page = _full_pages(tiff)[0]
        return page.imagelength, page.imagewidth


def decode(stream: BinaryIO) -> Picture:
    with _open(stream) as tiff:
        pages = _full_pages(tiff)
        page = pages[0]
        if len(pages) == 1 and (tiff.imagej_metadata or {}).get("images", 1) == 1:
            pixels = _colours(page, _samples(page))
        else:
            pixels = _composite(tiff, pages)
        return Picture(upright(pixels, page.tags.valueof("Orientation", 1)))


def _open(stream: BinaryIO) -> TiffFile:
    # These formats' metadata can point to other files, which tifffile would read instead.
    return tifffile.TiffFile(stream, is_ome=False, is_mmstack=False, is_ndtiff=False)


def _full_pages(tiff: TiffFile) -> list[TiffPage]:
    """All but the thumbnails: pages marked as reduced, and smaller ones of the same shape."""
    pages = [page.aspage() for page in tiff.pages[: MAX_PAGES + 1]]
    if len(pages) > MAX_PAGES:
        raise ValueError(STACK)
    pages += [below.aspage() for page in pages for below in (page.pages or [])[:MAX_PAGES]]
    pages = [page for page in pages if page.size and not page.is_mask]
    if not pages:
        raise ValueError(TRUNCATED)
    full = max(pages, key=lambda page: page.imagewidth)
    if full.is_reduced:
        raise ValueError("it holds only a thumbnail, or is truncated")

    def is_thumbnail(page: TiffPage) -> bool:
        down, across = page.imagelength / full.imagelength, page.imagewidth / full.imagewidth
        is_alike = across < 1 and math.isclose(down, across, rel_tol=SHAPE_TOLERANCE)
        return page.is_reduced or is_alike

    return [page for page in pages if not is_thumbnail(page)]


def _composite(tiff: TiffFile, pages: list[TiffPage]) -> Array:
    """ImageJ keeps a page for each channel, and shows them red, green and blue unless told."""
    imagej = tiff.imagej_metadata or {}
    if imagej.get("images", 0) > len(pages):
        raise ValueError(TRUNCATED)
    if not (imagej.get("channels") == len(pages) == 3 and all(page.ndim == 2 for page in pages)):
        raise ValueError(STACK)
    tints = np.array([table[:, -1] > 0 for table in imagej.get("LUTs", [])] or np.eye(3))
    if tints.all():
        tints = np.eye(3)
    if tints.shape != (3, 3) or not np.array_equal(tints @ tints.T.astype(int), np.eye(3)):
        raise ValueError("it holds a stack of channels that are not red, green and blue")
    return np.dstack([_samples(pages[channel]) for channel in tints.argmax(axis=0)])


def _samples(page: TiffPage) -> Array:
    """(H, W, samples), as they are stored, but for JPEG's YCbCr."""
    check_size("the picture", page.imagelength, page.imagewidth)
    check_size("a tile", page.tilelength, page.tilewidth)
    if page.imagedepth > 1 or page.samplesperpixel > 4:
        raise ValueError(STACK)
    is_jpeg = page.compression == COMPRESSION.JPEG
    if not (page.photometric in READABLE or (is_jpeg and page.photometric == PHOTOMETRIC.YCBCR)):
        raise ValueError(f"its colour space, {PHOTOMETRIC(page.photometric).name}, is not RGB")
    pieces = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    end = page.parent.filehandle.size
    # tifffile would fill in a missing strip with black.
    if len(pieces) < math.prod(page.chunked) or not all(0 < a < a + n <= end for a, n in pieces):
        raise ValueError(TRUNCATED)
    if _is_plain_lzw(page):
        return _lzw_samples(page)
    pixels = _jpeg_samples(page) if is_jpeg else page.asarray(squeeze=False, maxworkers=1)
    # tifffile's axes are separate samples, depth, rows, columns and interleaved samples.
    return np.moveaxis(pixels, 0, -1).reshape(page.imagelength, page.imagewidth, -1)


def _is_plain_lzw(page: TiffPage) -> bool:
    return (
        page.compression == COMPRESSION.LZW
        and page.offset == page.parent.pages.first.offset
        and page.dtype in (np.uint8, np.uint16)
        and page.bitspersample in (8, 16)
        and not page.is_tiled
        and page.planarconfig == PLANARCONFIG.CONTIG
    )


def _lzw_samples(page: TiffPage) -> Array:
    """libtiff takes half the time that tifffile does, and many cameras write this kind."""
    from imagecodecs import tiff_decode

    file = page.parent.filehandle
    file.seek(0)
    pixels = np.asarray(tiff_decode(file.read()))
    return pixels.reshape(page.imagelength, page.imagewidth, page.samplesperpixel)


def _jpeg_samples(page: TiffPage) -> Array:
    planes, _, height, width, samples = page.shaped
    if planes > 1 and page.photometric == PHOTOMETRIC.YCBCR:
        raise ValueError("its colour space, planar YCBCR, is not RGB")
    rows = page.tilelength or min(page.rowsperstrip, height)
    columns = page.tilewidth or width
    tables = (page.jpegtables or b"").removesuffix(END)
    pixels = np.empty(page.shaped, page.dtype)
    file = page.parent.filehandle
    places = np.ndindex(planes, math.ceil(height / rows), math.ceil(width / columns))
    for index, (plane, row, column) in enumerate(places):
        file.seek(page.dataoffsets[index])
        data = tables + file.read(page.databytecounts[index])
        frame = frame_of(data)
        if (
            frame.height > max(rows, page.rowsperstrip) + JPEG_BLOCK
            or frame.width > columns + JPEG_BLOCK
        ):
            raise ValueError("its JPEG data is larger than its tags say")
        piece = decode_jpeg(
            data, is_tagged_rgb=page.photometric == PHOTOMETRIC.RGB, keep_alpha=True
        )
        place = pixels[plane, 0, row * rows :, column * columns :][:rows, :columns]
        piece = np.atleast_3d(piece)[: len(place), : place.shape[1]]
        if piece.shape != (*place.shape[:2], samples):
            raise ValueError(TRUNCATED)
        place[:] = piece
    return pixels


def _colours(page: TiffPage, pixels: Array) -> Array:
    palette = page.colormap
    if page.photometric == PHOTOMETRIC.PALETTE and palette is not None:
        colours = palette.T >> (8 if palette.max() > 255 else 0)
        return np.asarray(colours.astype(np.uint8).take(pixels[..., 0], axis=0))
    if pixels.dtype.kind in "bu" and page.bitspersample <= 16:
        pixels = to_full_range(pixels, 2**page.bitspersample - 1)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels[..., 0] = 1 - pixels[..., 0] if pixels.dtype.kind == "f" else ~pixels[..., 0]
    return pixels
