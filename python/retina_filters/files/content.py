"""Knows a file or a picture by its content, with a cheap check first."""

import hashlib
import os
import stat
import sys

import numpy as np
import xxhash

from retina_filters.base.arrays import Array
from retina_filters.files import windows

DIGEST_LENGTH = 20  # hexadecimal digits, for the many hashes in a journal line


def stamp_of(path: str) -> str:
    """Return a file's size, and a hash of its times and inode; "" if it is no regular file.

    Unlike size and modification time alone, these tell swapped files apart.
    """
    try:
        status = os.stat(path)
        if sys.platform == "win32":
            changed = windows.change_time(path)
        else:
            changed = status.st_ctime_ns
    except (OSError, ValueError):
        return ""
    if not stat.S_ISREG(status.st_mode):
        return ""
    return stamp(status.st_size, status.st_mtime_ns, changed, status.st_ino)


def stamp(size: int, *others: int) -> str:
    return f"{size} {hash(others)}"


def output_stamp(path: str) -> str:
    """An empty output is what a crash or a full disk leaves, and counts as none."""
    found = stamp_of(path)
    return "" if found[:1] == "0" else found


def size_in(file_stamp: str) -> str:
    return file_stamp.partition(" ")[0]


def why_unreachable(path: str) -> str:
    """Say why a path has no stamp."""
    if not os.path.exists(path):
        return f"cannot open {path}: it does not exist"
    return f"cannot open {path}: it is no regular file, is empty, or cannot be read"


def sha256_of(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def output_digest(path: str) -> str:
    """Hash a file; "" where there is none."""
    return sha256_of(path)[:DIGEST_LENGTH] if output_stamp(path) else ""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]


def pixel_digest(pixels: Array) -> str:
    """Hash a mask, a plane of labels or a photograph, however its file encoded it."""
    if pixels.dtype == np.bool_:
        return digest(repr(pixels.shape).encode() + np.packbits(pixels).tobytes())
    pixels = _without_padding(pixels)
    # SHA-256 would add a tenth to the work on a photograph.
    hashed = xxhash.xxh3_128(f"{pixels.shape}{pixels.dtype}".encode())
    hashed.update(np.ascontiguousarray(pixels).data)
    return hashed.hexdigest()[:DIGEST_LENGTH]


def _without_padding(pixels: Array) -> Array:
    """Undo what a lossless export may add: three channels for grey, and 16 bits for 8."""
    parts = pixels[len(pixels) // 2], pixels  # one row settles it for most
    if pixels.ndim == 3 and all((part == part[..., :1]).all() for part in parts):
        return _without_padding(pixels[..., 0])
    if pixels.dtype == np.uint16 and not any((part % 257).any() for part in parts):
        return (pixels >> 8).astype(np.uint8)
    return pixels
