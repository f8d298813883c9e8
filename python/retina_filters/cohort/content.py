"""Knows a file by its content, with a cheap check first."""

import hashlib
import os
import stat
import sys
from typing import TypeAlias

import numpy as np

from retina_filters.base.arrays import Mask
from retina_filters.files import windows

# Size, times and inode. Unlike size and modification time alone, it tells swapped files apart.
Stamp: TypeAlias = list[int]
DIGEST_LENGTH = 20  # hexadecimal digits, for the many hashes in a journal line


def stamp_of(path: str) -> Stamp:
    """Empty where there is no regular file."""
    try:
        status = os.stat(path)
        if sys.platform == "win32":
            changed = windows.change_time(path)
        else:
            changed = status.st_ctime_ns
    except (OSError, ValueError):
        return []
    if not stat.S_ISREG(status.st_mode):
        return []
    return [status.st_size, status.st_mtime_ns, changed, status.st_ino]


def output_stamp(path: str) -> Stamp:
    """An empty output is what a crash or a full disk leaves, and counts as none."""
    stamp = stamp_of(path)
    return stamp if stamp and stamp[0] else []


def sha256_of(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digest(path: str) -> str:
    return sha256_of(path)[:DIGEST_LENGTH]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]


def mask_digest(mask: Mask) -> str:
    """Of the pixels, however a file encodes them."""
    return digest(repr(mask.shape).encode() + np.packbits(mask).tobytes())
