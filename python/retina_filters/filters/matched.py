"""Gabor, Gaussian and line kernels.

Like the Dolph-Chebyshev kernels, they answer to dark lines, sum to 0 and have positive weights that
sum to 1. Angle i is i·π / angles, and angle 0 matches a vertical vessel.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.checks import check_float, check_floats, check_int
from retina_filters.filters.bank import FilterBank, check_bank_size

Plane = NDArray[np.float64]
TIE_SLACK = 1e-9


def gabor_bank(
    sigmas: ArrayLike = 2.5,
    *,
    wavelength: float | None = None,
    aspect: float = 0.5,
    angles: int = 12,
) -> FilterBank:
    """Even Gabor kernels, cut off at 2.5 standard deviations along the vessel.

    Parameters
    ----------
    sigmas : float or sequence of float
        The envelope's standard deviation across the vessel, in pixels.
    wavelength : float, optional
        In pixels, for every scale. The default is 3.6 times each sigma.
    aspect : float
        The envelope's width over its length.
    angles : int
        Angle i is i·π / `angles`. Angle 0 matches a vertical vessel.

    Returns
    -------
    FilterBank
        Kernels that answer to dark lines, for `oriented_response`.

    Examples
    --------
    >>> import retina_filters as rf
    >>> rf.gabor_bank([1.5, 2.5])
    <FilterBank: 2 scales, 12 angles, 27×27 pixels>
    """
    scales = check_floats("sigmas", sigmas, 0.6)
    aspect = check_float("aspect", aspect, 0.05, 1)
    fixed = None if wavelength is None else check_float("wavelength", wavelength, 2, 1000)

    def kernel(sigma: float, across: Plane, along: Plane) -> tuple[Plane, Plane]:
        envelope = np.exp(-(across**2 + (aspect * along) ** 2) / (2 * sigma**2))
        return np.cos(2 * np.pi * across / (fixed or 3.6 * sigma)), envelope

    return _bank("aspect", scales, angles, math.ceil(2.5 * max(scales) / aspect), kernel)


def gaussian_bank(sigmas: ArrayLike = 2.0, *, length: float = 9, angles: int = 12) -> FilterBank:
    """Chaudhuri's matched filter: a Gaussian profile out to 3 sigma, `length` pixels long.

    Parameters
    ----------
    sigmas : float or sequence of float
        The profile's standard deviation across the vessel, in pixels.
    length : float
        The kernel's extent along the vessel, in pixels.
    angles : int
        Angle i is i·π / `angles`. Angle 0 matches a vertical vessel.

    Returns
    -------
    FilterBank
        Kernels that answer to dark lines, for `oriented_response`.

    Examples
    --------
    >>> import retina_filters as rf
    >>> rf.gaussian_bank(2, length=9)
    <FilterBank: 1 scales, 12 angles, 15×15 pixels>
    """
    scales = check_floats("sigmas", sigmas, 0.6)
    length = check_float("length", length, 2)

    def kernel(sigma: float, across: Plane, along: Plane) -> tuple[Plane, Plane]:
        support = (abs(across) <= 3 * sigma + TIE_SLACK) & (abs(along) <= length / 2 + TIE_SLACK)
        return np.exp(-(across**2) / (2 * sigma**2)), support.astype(np.float64)

    return _bank("length", scales, angles, int(math.hypot(3 * max(scales), length / 2)), kernel)


def line_bank(length: int = 15, *, angles: int = 12) -> FilterBank:
    """The plain line detector: a square window's mean less the mean of a line through it.

    That is its usual definition, so its positive weights sum to 1 − 1 / `length`.

    Parameters
    ----------
    length : int
        The side of the square window, in pixels: odd, from 3 to 255.
    angles : int
        Angle i is i·π / `angles`. Angle 0 matches a vertical vessel.

    Returns
    -------
    FilterBank
        Kernels that answer to dark lines, for `oriented_response`.

    Examples
    --------
    >>> import retina_filters as rf
    >>> rf.line_bank(15).kernels.shape
    (1, 12, 15, 15)
    """
    lines = line_offsets(length, angles)
    kernels = np.full((angles, length, length), 1 / length**2)
    for kernel, line in zip(kernels, lines + length // 2, strict=True):
        kernel[tuple(line.T)] -= 1 / length
    return FilterBank(kernels)


def line_offsets(length: int, angles: int) -> NDArray[np.int32]:
    """(angles, length, 2) rows and columns of digital lines that span a square window."""
    if check_int("length", length, 3, 255) % 2 == 0:
        raise ValueError(f"length must be odd; got {length}")
    turns = np.arange(check_int("angles", angles, 1, _core.MAX_KERNELS)) * np.pi / angles
    steps = np.column_stack([np.cos(turns), np.sin(turns)])
    steps /= abs(steps).max(axis=1, keepdims=True)
    return np.asarray(
        np.rint(steps[:, None] * (np.arange(length) - length // 2)[:, None]), np.int32
    )


def _bank(
    extent_name: str,
    scales: list[float],
    angles: int,
    radius: int,
    kernel: Callable[[float, Plane, Plane], tuple[Plane, Plane]],
) -> FilterBank:
    """`kernel` gives a bright line's profile, and the window in which to match it."""
    angles = check_int("angles", angles, 1, _core.MAX_KERNELS)
    check_bank_size(f"sigmas, {extent_name} and angles", len(scales) * angles, 2 * radius + 1)
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    kernels = np.empty((len(scales), angles, *y.shape))
    for scale, index in np.ndindex(len(scales), angles):
        cos, sin = math.cos(index * math.pi / angles), math.sin(index * math.pi / angles)
        profile, window = kernel(scales[scale], x * cos - y * sin, x * sin + y * cos)
        weights = window * (np.average(profile, weights=window) - profile)
        kernels[scale, index] = weights / weights.clip(0).sum()
    return FilterBank(kernels)
