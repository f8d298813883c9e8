"""The field of view: the part of the frame that shows retina."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import Mask
from retina_filters.base.checks import check_choice
from retina_filters.base.image_rule import Photograph, as_mask
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph

_METHODS = {
    "auto": _core.detect_fov,
    "log": _core.detect_fov_by_log,
    "color": _core.detect_fov_by_color,
}


@dataclass(frozen=True, eq=False)
class FieldOfView:
    """The result of `detect_fov`.

    Attributes
    ----------
    mask : (H, W) bool array
        True inside.
    center : (float, float)
        Row and column. Where the frame cuts a circle, this is the whole circle's centre.
    radius : float
        In pixels; half the longer axis where the field is no circle.
    status : {"ok", "no_border", "doubtful"}
        "no_border": a crop or a patch, and the mask is the whole frame.
        "doubtful": much of the border was not seen, or it has no known shape. Look at the mask.
    """

    mask: Mask = field(repr=False)
    center: tuple[float, float]
    radius: float
    status: Literal["ok", "no_border", "doubtful"]


FovLike: TypeAlias = FieldOfView | ArrayLike


def detect_fov(img: ImageLike, method: str = "auto", *, threads: int | None = None) -> FieldOfView:
    """Find the field of view of a fundus photograph.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    method : {"auto", "log", "color"}
        "auto" fits an ellipse with straight cuts, or a rounded rectangle, to the edges that a
        Laplacian of Gaussian finds. "log" is the recipe of Dharmawan et al. 2019 as written:
        it leaks through any gap in the border, and its status is then "doubtful". "color" keeps
        each pixel that is bright or coloured, by thresholds made for STARE: it needs a dark
        surround and a bright field.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    FieldOfView
        Its mask, centre and radius. Look at the mask if `status` is "doubtful".

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, for the method "log".

    Examples
    --------
    >>> import retina_filters as rf
    >>> fov = rf.detect_fov(rf.datasets.sample_photograph())
    >>> fov.status, round(fov.radius)
    ('ok', 695)
    """
    detect = _METHODS[check_choice("method", method, _METHODS)]
    return FieldOfView(*detect(given_photograph(img), thread_count(threads)))


def fov_mask(fov: FovLike, shape: tuple[int, ...]) -> Mask:
    """Check a `fov=` argument against its image's shape."""
    mask = as_mask(fov.mask if isinstance(fov, FieldOfView) else fov, "fov", shape)
    if not mask.any():
        raise ValueError("fov is empty: no pixel is inside it")
    return mask


def given_or_detected(fov: FovLike | None, photo: Photograph, threads: int) -> FieldOfView:
    if fov is None:
        return FieldOfView(*_core.detect_fov(photo, threads))
    mask = fov_mask(fov, photo.shape)
    if isinstance(fov, FieldOfView):
        return FieldOfView(mask, fov.center, fov.radius, fov.status)
    return FieldOfView(mask, *_core.centre_and_radius(mask), "no_border" if mask.all() else "ok")
