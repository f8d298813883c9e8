"""Multi-scale vesselness."""

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.checks import number_list, real_number, truth_value
from retina_filters.image import FloatImage, as_grey
from retina_filters.runtime import thread_count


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
    sigmas : float or sequence of float
        In pixels, from 0.5 to 64.
    beta : float
        A smaller value rejects blobs more strictly.
    gamma : float
        In 0-1 units. It is fixed, not taken from the picture, so results compare across pictures.
    bright_vessels : bool
    threads : int, optional

    Returns
    -------
    (H, W) float32 array in [0, 1]
    """
    return _core.frangi(
        as_grey(gray),
        number_list("sigmas", sigmas, 0.5, 64),
        real_number("beta", beta, 1e-3),
        real_number("gamma", gamma, 1e-6),
        truth_value("bright_vessels", bright_vessels),
        thread_count(threads),
    )
