"""The continual line detector."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import FloatImage
from retina_filters.base.grey import GREEN, to_grey
from retina_filters.base.image_rule import as_grey, as_photograph
from retina_filters.base.threads import thread_count
from retina_filters.filters.matched import line_offsets


def continual_line_response(
    gray: ArrayLike, *, length: int = 15, angles: int = 12, threads: int | None = None
) -> FloatImage:
    """The contrast of dark lines, counting only the pixels that run the line's own way.

    Each pixel's direction is that of the darkest line through it. Along that line, the pixels of
    the same direction add how far they lie below the mean of the square window, and the sum is
    divided by `length`. The picture is first rounded to 8 bits, and its border is mirrored.

    Parameters
    ----------
    gray : (H, W) array
        One channel. uint8 and uint16 span their type's range, and floats span 0-1.
    length : int
        The side of the square window, in pixels: odd, from 3 to 255.
    angles : int
        The number of directions.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    (H, W) float32 array
        A contrast in 0-1 units, high on dark lines.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> gray = np.ones((41, 41))
    >>> gray[:, 19:22] = 0.5  # a dark line
    >>> response = rf.continual_line_response(gray)
    >>> round(float(response[20, 20]), 1)
    0.4
    """
    lines = line_offsets(length, angles).reshape(angles, -1)
    threads = thread_count(threads)
    levels = to_grey(as_photograph(as_grey(gray), "gray"), GREEN, threads)
    return _core.continual_line_response(np.invert(levels, out=levels), lines, threads)
