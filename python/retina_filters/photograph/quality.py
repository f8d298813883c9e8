"""Whether a photograph can be measured, and how far it can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from retina_filters.base.arrays import Mask
from retina_filters.base.column import column
from retina_filters.base.image_rule import Photograph, as_mask
from retina_filters.base.quantile import quantile
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.photograph.field import Field, field_of
from retina_filters.photograph.fov import FieldOfView, FovLike, given_or_detected
from retina_filters.photograph.likeness import likeness
from retina_filters.photograph.reduced import DARKEST, ReducedField
from retina_filters.photograph.two_eyes import holds_two_eyes
from retina_filters.photograph.visibility import edge_steepness, quality_score, wide_share

BRIGHTEST = 0.98
# Below these a photograph is rejected.
MIN_MEASURABLE_SCORE = 0.22
MIN_DENSITY = 0.005
# Below these it is flagged.
MIN_SCORE = 0.6
MIN_EDGE_STEEPNESS = 0.155
MIN_SHARPNESS = 0.012
MIN_VISIBLE = 0.6
MIN_DIAMETER = 400
MIN_WIDE_SHARE = 0.2
# Ultra-wide laser cameras give very large pictures with no blue.
MIN_LASER_DIAMETER, MAX_LASER_BLUE = 2500, 0.004


@dataclass(frozen=True)
class Quality:
    """The result of `quality`.

    Attributes
    ----------
    flags : frozenset of str
        What makes the photograph doubtful. The manual lists them.
    reason : str
        Why it cannot be measured; empty if it can, or if there was no mask to tell by.
    quality_score : float
        From 0 to 1: how much of the field shows its vessels. NaN without a mask.
    sharpness : float
        The contrast of fine detail in green, which blur and haze both lower.
    exposure : float
        The median of the brightest colour, in 0-1.
    visible_field : float
        The share of the field of view that is neither black nor burnt out.
    """

    flags: frozenset[str]
    reason: str
    quality_score: float = column("", "How much of the field shows its vessels, from 0 to 1")
    sharpness: float = column("", "The contrast of fine detail in green")
    exposure: float = column("", "The median of the brightest colour, in 0-1")
    visible_field: float = column("", "The share of the field that is neither black nor burnt out")


def quality(
    img: ImageLike,
    *,
    mask: ArrayLike | None = None,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> Quality:
    """Rate a photograph. `segment` and `examine` do this with their own mask.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    mask : (H, W) mask, optional
        Its vessels. Without them there is no score, and only gross faults are flagged.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Quality
        The score, the flags, and any reason to reject the photograph.

    Examples
    --------
    >>> import retina_filters as rf
    >>> path = rf.datasets.sample_photograph()
    >>> rating = rf.quality(path, mask=rf.segment(path).mask)
    >>> rating.quality_score > 0.9, rating.flags
    (True, frozenset())
    """
    photo, threads = given_photograph(img), thread_count(threads)
    vessels = None if mask is None else as_mask(mask, shape=photo.shape)
    region = given_or_detected(fov, photo, threads)
    return assess(photo, region, field_of(region.mask, photo, vessels), vessels, threads)


def assess(
    photo: Photograph, fov: FieldOfView, field: Field, vessels: Mask | None, threads: int
) -> Quality:
    reduced = ReducedField(photo, field, vessels, threads)
    extent, has_mask = field.extent, vessels is not None
    brightest = np.maximum(np.maximum(reduced.red, reduced.green), reduced.blue)
    visible = float(np.mean((brightest > DARKEST) & (reduced.green < BRIGHTEST)))
    sharpness = quantile(reduced.fine_sizes, 0.95)
    score = quality_score(reduced, bright_vessels=field.bright_vessels) if has_mask else math.nan
    density = reduced.vessels.sum() / np.count_nonzero(reduced.inside) if has_mask else math.nan
    look = likeness(reduced, has_mask=has_mask, has_aperture=fov.status == "ok")
    is_laser = extent.diameter > MIN_LASER_DIAMETER and quantile(reduced.blue, 0.5) < MAX_LASER_BLUE
    is_large = extent.diameter >= MIN_DIAMETER

    raised = {
        "ungradable": sharpness < MIN_SHARPNESS or visible < MIN_VISIBLE,
        "not_fundus": look.is_doubtful,
        "bgr": look.is_bgr,
        "two_eyes": holds_two_eyes(photo, fov, extent, threads),
        "doubtful_fov": fov.status == "doubtful",
        "no_vessels": density < MIN_DENSITY,
        "lost_tree": score < MIN_SCORE,
        "blurred": edge_steepness(reduced) < MIN_EDGE_STEEPNESS and not extent.is_crop,
        "thumbnail": not is_large,
        "wide_field": is_large
        and (wide_share(reduced) < MIN_WIDE_SHARE or (is_laser and fov.status != "ok")),
    }
    reasons = {
        "it is no fundus photograph, or noise drowns it": look.is_other,
        "it holds two eyes; save each to a file of its own": raised["two_eyes"],
        "it shows almost no retinal vessels": score < MIN_MEASURABLE_SCORE or raised["no_vessels"],
        "its red and blue are swapped, as in OpenCV's BGR; reverse the channels": look.is_bgr,
    }
    return Quality(
        flags=frozenset(name for name in raised if raised[name]),
        reason=next((reason for reason in reasons if reasons[reason] and has_mask), ""),
        quality_score=score,
        sharpness=sharpness,
        exposure=quantile(brightest, 0.5),
        visible_field=visible,
    )
