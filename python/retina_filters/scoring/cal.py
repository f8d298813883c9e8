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
    """The result of `cal`: scores in 0-1. One that is undefined is NaN.

    Attributes
    ----------
    connectivity : float
        How well the two masks' numbers of components agree.
    area : float
        How well the masks overlap, within 2 pixels.
    length : float
        How well their skeletons do.
    score : float
        The product of those three.
    cl_dice : float
        The harmonic mean of the share of each skeleton that lies in the other mask.
    """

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
        The vessels that were found, and the label.
    fov : (H, W) mask or FieldOfView, optional
        Both masks are cut to it first. The default is the whole frame, as published CAL is.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Cal
        The three terms, their product, and clDice.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equations 28-31.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> truth = np.zeros((40, 40), bool)
    >>> truth[:, 18:22] = True
    >>> found = truth.copy()
    >>> found[30:] = False
    >>> scores = rf.cal(found, truth)
    >>> scores.connectivity, scores.area
    (1.0, 0.8)
    """
    label = as_mask(truth, "truth")
    found = as_mask(prediction, "prediction", label.shape)
    region = None if fov is None else fov_mask(fov, label.shape)
    terms = _core.cal_terms(found, label, region, thread_count(threads))
    score = terms.connectivity * terms.area * terms.length
    return Cal(terms.connectivity, terms.area, terms.length, score, terms.cl_dice)
