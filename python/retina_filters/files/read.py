"""Files to arrays. The format is told from the content, never from the name."""

import io
import os
from pathlib import Path
from typing import BinaryIO

import numpy as np

from retina_filters.image import MOST_PIXELS, Image, Mask

MOST_BYTES = 16 * MOST_PIXELS
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def read_image(path: str | os.PathLike[str]) -> Image:
    """Read a JPEG, PNG, TIFF, PPM, GIF, BMP, WebP or DICOM picture, gzipped or not.

    EXIF rotation is applied, palettes are looked up, 16 bits are kept, and alpha is dropped.

    Returns
    -------
    (H, W, 3) RGB or (H, W) grey array
        uint8 or uint16, or float from a floating-point TIFF.

    Raises
    ------
    ValueError
        If the file is truncated, is no picture, or has more than 150 megapixels.
    """
    return np.ascontiguousarray(_split_alpha(_decode(path))[0])


def read_mask(path: str | os.PathLike[str]) -> Mask:
    """Read a black-and-white picture as an (H, W) bool array, True where it is bright.

    It may be 1-bit, 0/1, 0/255, palette, colour on black, transparent around the marks, or JPEG.
    A photograph, or a map of several classes, is refused.
    """
    levels = read_levels(path)
    low, high = levels.min().item(), levels.max().item()
    white = 1 if levels.dtype.kind == "f" else np.iinfo(levels.dtype).max
    if low == high:
        return np.full(levels.shape, high == 1 or high > white / 2)
    mask: Mask = levels > (low + high) / 2
    if np.count_nonzero(levels == low) + np.count_nonzero(levels == high) == levels.size:
        return mask
    # JPEG and resampling leave greys, but only along the edges of the marks.
    margin = (high - low) / 8
    greys = np.count_nonzero((levels > low + margin) & (levels < high - margin))
    if not (high > white / 4 and greys <= min(1.5 * np.count_nonzero(mask), 0.15 * mask.size)):
        raise ValueError(
            f"cannot read {path} as a mask: it is not black and white, "
            f"but holds several levels from {low} to {high}"
        )
    return mask


def read_levels(path: str | os.PathLike[str]) -> Image:
    """One plane from a mask or a map: its brightest channel, dimmed where it is transparent."""
    colours, alpha = _split_alpha(_decode(path))
    if colours.ndim == 3:
        colours = np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
    if alpha is None or alpha.min() == alpha.max():
        return colours
    if colours.min() == colours.max():
        return alpha
    return np.asarray(colours * (alpha / alpha.max()), colours.dtype)


def _split_alpha(pixels: Image) -> tuple[Image, Image | None]:
    if pixels.ndim == 2:
        return pixels, None
    channels = pixels.shape[2]
    colours = pixels[..., :3] if channels >= 3 else pixels[..., 0]
    return colours, pixels[..., -1] if channels in (2, 4) else None


def _decode(path: str | os.PathLike[str]) -> Image:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a path; got {type(path).__name__}")
    if Path(path).stat().st_size > MOST_BYTES:
        raise ValueError(f"cannot read {path}: it is larger than {MOST_BYTES / 1e9} GB")
    with Path(path).open("rb") as file:
        try:
            if file.peek().startswith(b"\x1f\x8b"):
                import gzip

                return _decode_stream(io.BytesIO(gzip.GzipFile(fileobj=file).read(MOST_BYTES)))
            return _decode_stream(file if file.seekable() else io.BytesIO(file.read(MOST_BYTES)))
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # each decoder has exceptions of its own
            cause = error if type(error) is ValueError else f"it is truncated or damaged ({error})"
            raise ValueError(f"cannot read {path}: {cause}") from error


def _decode_stream(stream: BinaryIO) -> Image:
    start = stream.read(132)
    stream.seek(0)
    if not start:
        raise ValueError("the file is empty")
    if start[128:] == b"DICM":
        from retina_filters.files.dicom import decode
    elif start.startswith(TIFF_SIGNATURES):
        from retina_filters.files.tiff import decode
    else:
        from retina_filters.files.common import decode
    pixels = decode(stream)
    if pixels.size == 0:
        raise ValueError("it holds no pixels")
    return pixels
