"""Arrays to files, whole or not at all."""

import errno
import io
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.files import windows
from retina_filters.files.flat_png import encode_flat_png

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PARTIAL = ".rf-partial"
RELEASE_SECONDS = 2  # virus scanners and indexers hold a new file for a moment


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a reader or a crash never meets half a file."""
    partial = write_beside(path, data)
    try:
        wait_for_release(path.parent, (partial.name, path.name))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def wait_for_release(folder: Path, names: Iterable[str]) -> None:
    """Windows cannot move, replace or delete an open file. Raises if one stays open."""
    if sys.platform == "win32":
        deadline = time.monotonic() + RELEASE_SECONDS
        for path in (folder / name for name in names):
            while windows.is_held(path):
                if time.monotonic() > deadline:
                    raise OSError(errno.EACCES, f"{path} is open in another program; close it")
                time.sleep(0.05)


def write_beside(path: Path, data: bytes) -> Path:
    """Put the data on disk in a hidden file, ready to be renamed to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(16).hex()}{PARTIAL}")
    try:
        write_durably(partial, data)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    return partial


def write_durably(path: Path, data: bytes, mode: str = "wb") -> None:
    with path.open(mode) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the names in a folder outlast a power cut, where its file system can."""
    with suppress(OSError):
        if sys.platform == "win32":
            windows.flush_folder(folder)
        else:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def write_image(path: Path, pixels: Array) -> None:
    write_atomically(path, encode_image(pixels, path.suffix))


def encode_image(pixels: Array, suffix: str) -> bytes:
    """A mask, a 0-1 plane or an 8-bit RGB picture, in the format that the suffix names."""
    if pixels.dtype == np.bool_ and suffix == ".png":
        return encode_flat_png(pixels)
    import cv2

    options = [cv2.IMWRITE_JPEG_QUALITY, 88] if suffix == ".jpg" else []
    if pixels.dtype == np.bool_:
        pixels = pixels * np.uint8(255)
    elif pixels.dtype.kind == "f":
        pixels = cv2.convertScaleAbs(pixels, alpha=255)
    elif pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    written, encoded = cv2.imencode(suffix, pixels, options)
    if not written:
        raise ValueError(f"cannot encode a {pixels.shape} picture as {suffix}")
    return encoded.tobytes()


def encode_figure(figure: "Figure", dpi: int) -> bytes:
    """A Matplotlib figure as PNG."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=dpi)
    return png.getvalue()
