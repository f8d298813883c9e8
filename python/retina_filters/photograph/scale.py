"""The size of the field that a crop came from, judged by the width of its vessels."""

from collections.abc import Callable

import numpy as np

from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.masks import erode, skeletonize

MAJOR_SHARE = 0.1  # of the centre lines' length: the widest vessels
MAJOR_WIDTH_PER_DIAMETER = 0.009  # HRF's labels have 0.006, and those of CHASE_DB1 0.012
MIN_LENGTH = 60  # pixels of centre line
TRIAL_STEP = 1.6
MIN_TRIAL_SIDE = 100
# A network's map is this crisp at a scale that suits it, and less so where it sees no vessels.
AMPLE_CRISPNESS, MIN_CRISPNESS = 0.75, 0.6


def field_diameter_of_crop(
    side: int, least: float, max_scale: float, probability_at: Callable[[float], FloatImage]
) -> float | None:
    """At least `least`, or None where no vessels show. The crop is `side` pixels long.

    `probability_at` maps the crop's vessels, once resized by a factor of up to `max_scale`. Vessels
    that are far too wide are not seen, so smaller copies are tried until one gives a crisp map.
    """
    smaller_copies = int(np.log(side * max_scale / MIN_TRIAL_SIDE) / np.log(TRIAL_STEP))
    best, diameter = MIN_CRISPNESS, None
    for step in range(1 + max(0, smaller_copies)):
        scale = max_scale / TRIAL_STEP**step
        probability = probability_at(scale)
        if (score := crispness(probability)) > best and (width := major_width(probability > 0.5)):
            best, diameter = score, max(least, width / scale / MAJOR_WIDTH_PER_DIAMETER)
        if best >= AMPLE_CRISPNESS:
            break
    return diameter


def crispness(probability: FloatImage) -> float:
    """The mean probability of a map's mass: 1 for a mask, and near 0 for a haze."""
    return float(np.square(probability).sum() / (1 + probability.sum()))


def major_width(vessels: Mask) -> float | None:
    """The width in pixels that `MAJOR_SHARE` of the vessels' length exceeds."""
    centres = skeletonize(vessels)
    if (length := np.count_nonzero(centres)) < MIN_LENGTH:
        return None
    shares = [1.0]  # of the centre lines, with room for a disc of radius 0, 1, ...
    while shares[-1] >= MAJOR_SHARE and len(shares) <= min(vessels.shape):
        shares.append(np.count_nonzero(centres & erode(vessels, len(shares))) / length)
    radius = np.interp(MAJOR_SHARE, shares[:-3:-1], [len(shares) - 1, len(shares) - 2])
    return float(2 * radius)
