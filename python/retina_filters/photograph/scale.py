"""The size of the field that a crop came from, judged by the width of its vessels."""

from collections.abc import Callable

import numpy as np

from retina_filters.base.arrays import Mask
from retina_filters.base.masks import erode, skeletonize

MAJOR_SHARE = 0.1  # of the centre lines' length: the widest vessels
MAJOR_WIDTH_PER_DIAMETER = 0.009  # HRF's labels have 0.006, and those of CHASE_DB1 0.012
MIN_LENGTH = 60  # pixels of centre line
MIN_MEASURABLE_WIDTH = 7  # pixels; narrower vessels are drawn too wide
TRIAL_STEP = 1.6
MIN_TRIAL_SIDE = 48


def field_diameter_of_crop(
    side: int, least: float, max_scale: float, vessels_at: Callable[[float], Mask]
) -> float | None:
    """At least `least`, or None where too few vessels show. The crop is `side` pixels long.

    `vessels_at` segments the crop, resized by a factor below `max_scale`. The smallest copy comes
    first, because a vessel that is too wide is not seen at all.
    """
    trials = int(np.log(side * max_scale / MIN_TRIAL_SIDE) / np.log(TRIAL_STEP))
    diameter = None
    for scale in max_scale / TRIAL_STEP ** np.arange(trials, 0, -1):
        width = major_width(vessels_at(scale))
        if width is not None and width >= MIN_MEASURABLE_WIDTH:
            return max(least, float(width / scale / MAJOR_WIDTH_PER_DIAMETER))
        diameter = diameter if width is None else least
    return diameter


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
