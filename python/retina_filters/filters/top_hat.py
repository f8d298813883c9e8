"""The white top-hat."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import FloatImage
from retina_filters.base.checks import check_int
from retina_filters.base.image_rule import as_grey
from retina_filters.base.threads import thread_count


def top_hat(gray: ArrayLike, *, radius: int = 5, threads: int | None = None) -> FloatImage:
    """What is bright and narrower than a disc: the picture less its opening, in 0-1 units."""
    pixels = as_grey(gray)
    opened = _core.open_by_disc(pixels, check_int("radius", radius, 1, 255), thread_count(threads))
    np.subtract(pixels, opened, out=opened)
    if pixels.dtype.kind == "u":
        opened = np.multiply(opened, np.float32(1 / np.iinfo(pixels.dtype).max), dtype=np.float32)
    return opened
