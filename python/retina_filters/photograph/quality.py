"""Whether a photograph can be trusted to show its vessels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from retina_filters.base.arrays import Mask, whole
from retina_filters.base.column import column
from retina_filters.base.image_rule import Photograph, as_photograph
from retina_filters.base.masks import erode
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.base.threads import thread_count
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.fov import FieldOfView, FovLike, given_or_detected

QUALITY_VERSION = (
    1  # raise it when a rule changes: result folders then rate their photographs again
)
WORKING_DIAMETER = 320
DARKEST, BRIGHTEST = 0.04, 0.98
MIN_SHARPNESS = 0.012
MIN_VISIBLE = 0.6
MIN_DENSITY = 0.005
# A retina has faint lines on a calm, warm ground.
MAX_TEXTURE = 0.024
MAX_EDGES = 0.2
MAX_COOL_SHARE = 0.3


@dataclass(frozen=True)
class Quality:
    """The result of `quality`.

    Attributes
    ----------
    sharpness : float
        The contrast of fine detail in green, which blur and haze both lower.
    exposure : float
        The median of the brightest colour, in 0-1.
    visible_field : float
        The share of the field of view that is neither black nor burnt out.
    flags : frozenset of str
        Any of "ungradable", "not_fundus" and "doubtful_fov"; from `segment`, also "no_vessels".
    """

    flags: frozenset[str]
    reason: str
    sharpness: float = column("", "The contrast of fine detail in green")
    exposure: float = column("", "The median of the brightest colour, in 0-1")
    visible_field: float = column("", "The share of the field that is neither black nor burnt out")


def quality(img: ArrayLike, *, fov: FovLike | None = None, threads: int | None = None) -> Quality:
    """Rate a photograph. The flags come from simple rules, and catch gross faults only."""
    photo, threads = as_photograph(img), thread_count(threads)
    return assess(photo, given_or_detected(fov, photo, threads), None, threads)


def assess(photo: Photograph, fov: FieldOfView, vessels: Mask | None, threads: int) -> Quality:
    extent = extent_of(fov.mask)
    box, scale = extent.box, min(1, WORKING_DIAMETER / extent.diameter)
    height, width = (2 * max(1, round(side * scale / 2)) for side in box.shape)
    rgb = resample_photograph(photo, box, (height, width), threads) / np.float32(65535)
    inside = erode(resample_mask(fov.mask, box, (height, width), threads), 5)
    inside = inside if inside.any() else np.ones_like(inside)

    plane = np.log(rgb[..., 1] + np.float32(DARKEST))
    halved = resample_plane(plane, whole(plane), (height // 2, width // 2), 1)
    detail = abs(plane - resample_plane(halved, whole(halved), (height, width), 1))[inside]
    texture, sharpness, edges = np.quantile(detail, [0.5, 0.95, 0.995])

    red, green, blue = (rgb[..., channel][inside] for channel in range(3))
    brightest = np.maximum(np.maximum(red, green), blue)
    visible = float(np.mean((brightest > DARKEST) & (green < BRIGHTEST)))
    cool = np.mean(blue > 1.15 * red + DARKEST)
    roughness = max(texture / MAX_TEXTURE, edges / MAX_EDGES)
    leeway = 2 if fov.status == "ok" else 1  # a camera's aperture is evidence too
    raised = {
        "ungradable": sharpness < MIN_SHARPNESS or visible < MIN_VISIBLE,
        "not_fundus": roughness > leeway or cool > MAX_COOL_SHARE,
        "doubtful_fov": fov.status == "doubtful",
        "no_vessels": vessels is not None and np.count_nonzero(vessels) < MIN_DENSITY * extent.area,
    }
    flags = frozenset(name for name, is_raised in raised.items() if is_raised)
    return Quality(flags, "", float(sharpness), float(np.median(brightest)), visible)
