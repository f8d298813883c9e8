"""Multi-scale vesselness."""

from __future__ import annotations

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import FloatImage
from retina_filters.base.checks import check_bool, check_float, check_floats
from retina_filters.base.image_rule import as_grey
from retina_filters.base.threads import thread_count


def frangi(
    gray: ArrayLike,
    sigmas: ArrayLike = (1, 1.5, 2, 2.5, 3),
    *,
    beta: float = 0.5,
    gamma: float = 0.05,
    bright_vessels: bool = False,
    threads: int | None = None,
) -> FloatImage:
    """Frangi's vesselness: the maximum over scales of exp(−R² / 2β²) · (1 − exp(−S² / 2γ²)).

    R is the ratio of the Hessian's eigenvalues and S its norm. The Hessian has the factor σ²,
    which scikit-image omits, so wide and narrow vessels of one contrast score alike.

    Parameters
    ----------
    gray : (H, W) array
        One channel. uint8 and uint16 span their type's range, and floats span 0-1.
    sigmas : float or sequence of float
        In pixels, from 0.5 to 64.
    beta : float
        A smaller value rejects blobs more strictly.
    gamma : float
        In 0-1 units. It is fixed, not taken from the picture, so results compare across pictures.
    bright_vessels : bool
        Look for bright lines, as in an angiogram, in place of dark ones.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    (H, W) float32 array
        In [0, 1], and high on vessels.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> gray = np.ones((41, 41))
    >>> gray[:, 19:22] = 0.5  # a dark line
    >>> int(rf.frangi(gray, sigmas=[1.5, 2])[20].argmax())
    20
    """
    return _core.frangi(
        as_grey(gray),
        check_floats("sigmas", sigmas, 0.5, 64),
        check_float("beta", beta, 1e-3),
        check_float("gamma", gamma, 1e-6),
        check_bool("bright_vessels", bright_vessels),
        thread_count(threads),
    )
