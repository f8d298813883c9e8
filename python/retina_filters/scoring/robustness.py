"""Sensitivity on the vessels that are hard to find: Dharmawan et al. 2019, section IV."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from retina_filters.base.arrays import Array, Mask
from retina_filters.base.checks import check_int
from retina_filters.base.grey import GREEN, to_grey
from retina_filters.base.image_rule import as_mask
from retina_filters.base.masks import dilate, erode, skeletonize
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.fov import FovLike, fov_mask
from retina_filters.scoring.pixels import ratio

REFLEX_CONTRAST = 0.02


@dataclass(frozen=True)
class Robustness:
    """The result of `robustness`.

    Attributes
    ----------
    thin_sensitivity, thick_sensitivity, reflex_sensitivity : float
        The share of each kind of labelled vessel that was found. NaN where there is none.
    thin_pixels, thick_pixels, reflex_pixels : int
        The label's pixels of each kind. Those with a reflex are among the thick.
    thick_from_px : int
        The width from which a vessel was thick.
    """

    thin_sensitivity: float
    thick_sensitivity: float
    reflex_sensitivity: float
    thin_pixels: int
    thick_pixels: int
    reflex_pixels: int
    thick_from_px: int


def robustness(
    img: ImageLike,
    prediction: ArrayLike,
    truth: ArrayLike,
    *,
    fov: FovLike,
    thick_from_px: int | None = None,
) -> Robustness:
    """Sensitivity on thin vessels, on thick ones, and on those with a central light reflex.

    A vessel is thick where a disc `thick_from_px` across fits inside its label. A thick vessel
    has a reflex where, at most of the nearby points of its centre line, the middle of its green
    profile is at least 2% brighter than the darkest point on each side.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    prediction, truth : (H, W) masks
        The vessels that were found, and the label.
    fov : (H, W) mask or FieldOfView
        The region to score.
    thick_from_px : odd int, optional
        By default it follows the field's diameter: 5 for STARE and CHASE_DB1, and 11 for HRF.

    Returns
    -------
    Robustness
        The sensitivity on each kind of vessel, and its number of pixels.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, section IV.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> truth = np.zeros((40, 40), bool)
    >>> truth[:, 18:22] = True
    >>> found = truth.copy()
    >>> found[30:] = False
    >>> scores = rf.robustness(1 - truth / 2, found, truth, fov=np.ones_like(truth))
    >>> scores.thin_sensitivity, scores.thick_pixels
    (0.75, 0)
    """
    photo = given_photograph(img)
    region = fov_mask(fov, photo.shape)
    found = as_mask(prediction, "prediction", photo.shape)
    label = as_mask(truth, "truth", photo.shape) & region
    if thick_from_px is None:
        thick_from_px = 2 * round(1.7 * extent_of(region).growth) + 1
    if check_int("thick_from_px", thick_from_px, 3, 255) % 2 == 0:
        raise ValueError(f"thick_from_px must be odd; got {thick_from_px}")

    radius = thick_from_px // 2
    core = erode(label, radius)
    # One pixel more, or the ragged edges of thick vessels would count as thin ones.
    thick = label & dilate(core, radius + 1)
    centres = reflex_centres(to_grey(photo, GREEN, 1), label, core, radius)
    kinds = (label & ~thick, thick, thick & dilate(centres, 3 * radius))
    thin_px, thick_px, reflex_px = (int(np.count_nonzero(kind)) for kind in kinds)
    thin_hits, thick_hits, reflex_hits = (int(np.count_nonzero(kind & found)) for kind in kinds)
    return Robustness(
        ratio(thin_hits, thin_px),
        ratio(thick_hits, thick_px),
        ratio(reflex_hits, reflex_px),
        thin_px,
        thick_px,
        reflex_px,
        thick_from_px,
    )


def reflex_centres(green: Array, label: Mask, core: Mask, radius: int) -> Mask:
    """The points of the thick vessels' centre lines that lie on a reflex."""
    import cv2
    from scipy.ndimage import map_coordinates
    from scipy.spatial import KDTree

    centres = np.zeros_like(label)
    points = np.argwhere(skeletonize(label) & core)
    if len(points) == 0:
        return centres

    # The way across a vessel is the direction in which its label ends soonest.
    angles = np.arange(8) * np.pi / 8
    ways = np.column_stack([np.sin(angles), np.cos(angles)])
    outward = np.arange(1, 4 * radius + 1)
    padded = np.pad(label, len(outward))
    starts = np.ravel_multi_index((points + len(outward)).T, padded.shape)

    def reach(way: Array) -> Array:
        steps = np.floor(np.outer(outward, way) + 0.5).astype(int) @ (padded.shape[1], 1)
        return np.asarray(np.logical_and.accumulate(padded.take(steps[:, None] + starts)).sum(0))

    widths = 1 + np.array([reach(way) + reach(-way) for way in ways])
    rays = ways[widths.argmin(axis=0)] * widths.min(axis=0)[:, None] / 2
    side = 2 * radius + 1
    smooth = cv2.GaussianBlur(
        green.astype(np.float32), (side, side), radius / 4, borderType=cv2.BORDER_REFLECT
    )
    across = points.T[:, :, None] + rays.T[:, :, None] * np.linspace(-1, 1, 17)
    profile = map_coordinates(smooth, across, order=1)
    sides = np.maximum(profile[:, :7].min(axis=1), profile[:, 10:].min(axis=1))
    is_bright = profile[:, 7:10].max(axis=1) > (1 + REFLEX_CONTRAST) * sides

    # Noise makes single points bright; a reflex runs along the vessel.
    near, bright = (
        KDTree(some).query_ball_point(points, 4 * radius, return_length=True)
        for some in (points, points[is_bright])
    )
    centres[tuple(points[bright > near / 2].T)] = True
    return centres
