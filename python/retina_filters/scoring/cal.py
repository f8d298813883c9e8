"""Scores of a vessel tree's structure."""

from __future__ import annotations

from dataclasses import dataclass

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.image_rule import as_mask
from retina_filters.base.threads import thread_count
from retina_filters.photograph.fov import FovLike, fov_mask


@dataclass(frozen=True)
class Cal:
    """C, A and L (equations 28-30), their product (equation 31), and clDice. Undefined is NaN."""

    connectivity: float
    area: float
    length: float
    score: float
    cl_dice: float


def cal(
    prediction: ArrayLike,
    truth: ArrayLike,
    *,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> Cal:
    """Score connectivity, area and length, which weigh thin vessels more fairly than F1 does.

    Components are 8-connected, the tolerance is a disc of radius 2 pixels, and skeletons are
    those of `skeletonize`. clDice is the harmonic mean of the share of each skeleton that lies
    in the other mask.

    Parameters
    ----------
    prediction, truth : (H, W) masks
    fov : (H, W) mask or FieldOfView, optional
        Both masks are cut to it first. The default is the whole frame, as published CAL is.
    threads : int, optional
    """
    label = as_mask(truth, "truth")
    found = as_mask(prediction, "prediction", label.shape)
    region = None if fov is None else fov_mask(fov, label.shape)
    terms = _core.cal_terms(found, label, region, thread_count(threads))
    score = terms.connectivity * terms.area * terms.length
    return Cal(terms.connectivity, terms.area, terms.length, score, terms.cl_dice)
