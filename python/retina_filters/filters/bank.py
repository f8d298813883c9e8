"""Oriented filter banks, and their response."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.arrays import FloatImage
from retina_filters.base.image_rule import as_grey
from retina_filters.base.threads import thread_count

_core.MAX_KERNELS = 1024


class FilterBank:
    """Kernels at several scales and angles, planned once for fast filtering.

    Parameters
    ----------
    kernels : (scales, angles, height, width) array
        At most 1024 kernels of up to 255 pixels a side. (angles, height, width) is one scale,
        and (height, width) one kernel. The origin is at (height // 2, width // 2), as in SciPy.

    Examples
    --------
    >>> import retina_filters as rf
    >>> rf.FilterBank([[0.5, -1, 0.5]])
    <FilterBank: 1 scales, 1 angles, 1×3 pixels>
    """

    __slots__ = ("_kernels", "_planned")

    def __init__(self, kernels: ArrayLike) -> None:
        given = np.asarray(kernels)
        if given.dtype.kind not in "buif":
            raise TypeError(f"kernels must be real numbers; got dtype {given.dtype}")
        if not 2 <= given.ndim <= 4 or given.size == 0:
            raise ValueError(
                f"kernels must have shape (scales, angles, height, width); got {given.shape}"
            )
        scales, angles, height, width = (1, 1, *given.shape)[-4:]
        check_bank_size("kernels", scales * angles, max(height, width))
        if not (np.abs(given, dtype=np.float64) < 1e20).all():
            raise ValueError("kernels must be finite and below 1e20; got NaN or larger values")
        self._kernels = np.array(given, dtype=np.float64, ndmin=4, order="C")
        self._kernels.flags.writeable = False

        radius = max(height, width) // 2
        margins = [(radius - side // 2, radius - (side - 1) // 2) for side in (height, width)]
        self._planned = _core.Bank(np.pad(self._kernels, [(0, 0), (0, 0), *margins]))

    @property
    def kernels(self) -> NDArray[np.float64]:
        """The read-only (scales, angles, height, width) kernels."""
        return self._kernels.view()

    @property
    def is_two_level(self) -> bool:
        """Whether the response comes from integer sums over regions, the fastest path."""
        return self._planned.is_two_level

    def __reduce__(self) -> tuple[type[FilterBank], tuple[NDArray[np.float64]]]:
        return FilterBank, (self._kernels,)

    def __repr__(self) -> str:
        scales, angles, height, width = self._kernels.shape
        return f"<FilterBank: {scales} scales, {angles} angles, {height}×{width} pixels>"


def check_bank_size(name: str, count: int, side: int) -> None:
    if count > _core.MAX_KERNELS or side > _core.MAX_KERNEL_SIDE:
        raise ValueError(
            f"{name} must make at most {_core.MAX_KERNELS} kernels of "
            f"{_core.MAX_KERNEL_SIDE} pixels a side; got {count} of {side}"
        )


def planned(bank: FilterBank) -> _core.Bank:
    if not isinstance(bank, FilterBank):
        raise TypeError(f"bank must be a FilterBank; got {type(bank).__name__}")
    return bank._planned


def oriented_response(
    gray: ArrayLike, bank: FilterBank, *, threads: int | None = None
) -> FloatImage:
    """Correlate with each kernel; take the maximum over angles, then the mean over scales.

    The border is SciPy's "mirror".

    Parameters
    ----------
    gray : (H, W) array
        uint8 and uint16 span their type's range, and floats span 0-1.
    bank : FilterBank
        From `dolph_chebyshev_bank`, `gabor_bank`, `gaussian_bank` or `line_bank`, or your own.
    threads : int, optional
        The result is the same to the bit for any number.

    Returns
    -------
    (H, W) float32 array
        In 0-1 units whatever the input's type. Negative values are kept.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equations 11 and 12.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> gray = np.ones((41, 41))
    >>> gray[:, 19:22] = 0.5  # a dark line
    >>> response = rf.oriented_response(gray, rf.gaussian_bank())
    >>> int(response[20].argmax())
    20
    """
    return planned(bank).respond(as_grey(gray), None, thread_count(threads))
