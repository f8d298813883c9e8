"""Whether a picture looks like a fundus: vessels on a calm, warm ground."""

import math
from typing import NamedTuple

import numpy as np

from retina_filters.base.masks import dilate
from retina_filters.base.quantile import quantile
from retina_filters.photograph.reduced import DARKEST, ReducedField

MAX_COOL_SHARE = 0.3
MIN_SWAPPED_SHARE = 0.6
COOL_RATIO = 1.15
# With no mask: the median and the 99.5th percentile of the fine detail.
MAX_TEXTURE, MAX_EDGES = 0.024, 0.2
# With one: where the ground is this rough, the mask must explain this much of the detail.
ROUGH_GROUNDS = ((0.085, 0.3), (0.1, 0.47), (0.2, 0.62), (0.3, 1))
DOUBTFUL_GROUND = (0.085, 0.55)
HARD_EDGES = ((MAX_EDGES, 0.3), (0.3, 0.47))  # likewise, where the edges are this hard
MAX_DENSITY = 0.2  # on a rough ground; more lines than that are its texture
NEAR_VESSEL = 0.15  # coverage


class Likeness(NamedTuple):
    is_doubtful: bool
    is_other: bool
    is_bgr: bool


def likeness(field: ReducedField, *, has_mask: bool, has_aperture: bool) -> Likeness:
    cool_share = np.mean(field.blue > COOL_RATIO * field.red + DARKEST)
    texture, edges = (quantile(field.fine_sizes, share) for share in (0.5, 0.995))
    if has_mask:
        is_doubtful, is_other = _by_vessels(field, edges)
    else:
        leeway = 2 if has_aperture else 1  # a camera's aperture is evidence too
        is_doubtful = bool(max(texture / MAX_TEXTURE, edges / MAX_EDGES) > leeway)
        is_other = False
    is_bgr = cool_share > MIN_SWAPPED_SHARE and not is_other and (has_mask or not is_doubtful)
    is_other = is_other or bool(cool_share > MAX_COOL_SHARE and not is_bgr)
    return Likeness(is_doubtful or is_other, is_other, bool(is_bgr))


def _by_vessels(field: ReducedField, edges: float) -> tuple[bool, bool]:
    """An angiogram or an equalised photograph is rough too, but its detail is its vessels."""
    ground = field.inside & ~dilate(field.vessels > NEAR_VESSEL, 1)
    roughness = quantile(abs(field.coarse[ground]), 0.8) if ground.any() else math.inf
    vessels, detail = field.vessels[field.inside], field.coarse[field.inside]
    spread = vessels.std() * detail.std()
    agreement = abs(np.mean((vessels - vessels.mean()) * detail) / spread) if spread else 0

    def falls_short(rough: float, needed: float) -> bool:
        return bool(roughness > rough and agreement < needed)

    is_doubtful = falls_short(*DOUBTFUL_GROUND)
    is_other = (
        any(falls_short(*limits) for limits in ROUGH_GROUNDS)
        or any(edges > hard and agreement < needed for hard, needed in HARD_EDGES)
        or (is_doubtful and vessels.mean() > MAX_DENSITY)
    )
    return is_doubtful, bool(is_other)
