"""Makes a photograph's mask and its picture of the classes agree, whichever the user painted on."""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from retina_filters.anatomy.arteries import UNDECIDED
from retina_filters.base.arrays import Array, Mask
from retina_filters.cohort.layers import Plane
from retina_filters.cohort.layout import MEASURED


def mask_with_strokes(
    mask: Plane, classes: Plane, agreed: str | None, find: Callable[[str], Plane | None]
) -> Plane:
    """Add to the mask what was painted into the classes, and take out what was erased there.

    `agreed` is the hash of the mask as both pictures last showed it, and `find` gives that mask.
    Without it the mask stands.
    """
    painted = Plane(classes.pixels > 0)
    if agreed is None or painted.digest in (agreed, mask.digest):
        return mask
    if agreed == mask.digest:
        return painted
    # Both pictures have changed, and only the mask that they came from tells which changed what.
    if (base := find(agreed)) is None or base.digest != agreed:
        return mask
    return Plane(np.where(painted.pixels != base.pixels, painted.pixels, mask.pixels))


def classes_on_mask(classes: Plane, mask: Plane, by_model: Callable[[], Array] | None) -> Plane:
    """Cut the classes to the mask. The vessels that they lack get the model's class, or none."""
    labels = classes.pixels * mask.pixels
    if (lacking := mask.pixels & (labels == 0)).any():
        found = by_model()[lacking] if by_model else 0
        labels[lacking] = np.where(found, found, UNDECIDED)
    return Plane(labels)


def packed(mask: Mask) -> bytes:
    """Encode the folder's own copy of a measured mask, in half the space of its PNG."""
    from imagecodecs import zstd_encode

    return bytes(zstd_encode(np.packbits(mask).tobytes(), level=1))


def measured_mask(folder: Path, digest: str, shape: tuple[int, ...]) -> Plane | None:
    """Read that copy. Return None if it is lost or damaged."""
    from imagecodecs import zstd_decode

    with suppress(OSError, ValueError, RuntimeError):
        data = np.frombuffer(zstd_decode((folder / MEASURED / digest).read_bytes()), np.uint8)
        return Plane(np.unpackbits(data, count=math.prod(shape)).reshape(shape).view(np.bool_))
    return None
