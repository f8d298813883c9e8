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
    """What is bright and narrower than a disc: the picture less its opening, in 0-1 units.

    Parameters
    ----------
    gray : (H, W) array
        One channel. uint8 and uint16 span their type's range, and floats span 0-1.
    radius : int
        The disc's, in pixels, from 1 to 255.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    (H, W) float32 array
        0 on whatever the disc fits into. For dark vessels, invert the picture first.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> gray = np.ones((41, 41))
    >>> gray[:, 19:22] = 0.5  # a dark line
    >>> rf.top_hat(1 - gray, radius=3)[20, 18:23].tolist()
    [0.0, 0.5, 0.5, 0.5, 0.0]
    """
    pixels = as_grey(gray)
    opened = _core.open_by_disc(pixels, check_int("radius", radius, 1, 255), thread_count(threads))
    np.subtract(pixels, opened, out=opened)
    if pixels.dtype.kind == "u":
        opened = np.multiply(opened, np.float32(1 / np.iinfo(pixels.dtype).max), dtype=np.float32)
    return opened
