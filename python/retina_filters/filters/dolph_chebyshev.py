"""The modified Dolph-Chebyshev type I matched filter."""

from __future__ import annotations

import math

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.checks import check_float, check_floats, check_int
from retina_filters.filters.bank import FilterBank, check_bank_size


def dolph_chebyshev_bank(
    scales: ArrayLike, width: float = 17, length: float = 11, angles: int = 12
) -> FilterBank:
    """Build Dharmawan's matched filter, whose profile is a modified Dolph-Chebyshev window.

    Each kernel sums to 0 and its positive weights sum to 1, so its response is the contrast of
    a dark line against its surroundings.

    Parameters
    ----------
    scales : float or sequence of float
        The paper's ω, each above 2/3 and at most `width` / 2. The trench that matches the vessel
        is about 1.7 ω − 1 pixels wide.
    width, length : float
        The paper's M and T: the kernel's extent across and along the vessel, in pixels.
    angles : int
        Angle i is i·π / `angles`. Angle 0 matches a vertical vessel.

    Returns
    -------
    FilterBank
        For `oriented_response`, or for `enhance` as `bank`.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equations 2-10.

    Examples
    --------
    >>> import retina_filters as rf
    >>> rf.dolph_chebyshev_bank([1, 2, 3])
    <FilterBank: 3 scales, 12 angles, 19×19 pixels>
    """
    values = check_floats("scales", scales, 0)
    width = check_float("width", width, 2)
    length = check_float("length", length, 1)
    angles = check_int("angles", angles, 1, _core.MAX_KERNELS)
    side = int(math.hypot(width, length) / 2) * 2 + 1
    check_bank_size("scales, angles, width and length", len(values) * angles, side)
    return FilterBank(_core.dolph_chebyshev_kernels(values, width, length, angles))
