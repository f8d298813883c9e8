"""An eye's traits from its graph's points, or from any selection of them.

Each is taken over a set length of the most prominent vessels. Finding more thin ones, as a sharper
photograph does, then leaves it where it was.
"""

import math

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.vessels.statistics import highest, interquartile_mean, running_median
from retina_filters.vessels.widths import NEIGHBOURS

# Lengths of centre line, in diameters of the field. A whole tree has 10 to 25.
CALIBRE_LENGTH = 3
SHAPE_LENGTH = 8

MIN_MAJOR_WIDTH = 0.45  # of the trunks' width, where there are too few vessels to fill that length
TRUNK_LENGTH = 1.25
MIN_MEASURED_SHARE = 0.25  # with less, the mask is not of this photograph's vessels


def calibre(points: Array, diameter: int) -> float:
    """The width of the vessels that take away the most light, or are the mask's widest."""
    widths, lengths = points["width_px"], points["length_px"]
    widest = _widest(points, CALIBRE_LENGTH * diameter)
    if lengths[widest] @ np.isfinite(widths[widest]) <= MIN_MEASURED_SHARE * lengths[widest].sum():
        return math.nan
    absorption = widths * np.nan_to_num(points["contrast"], nan=1)
    ranks = running_median(absorption, points["vessel"], NEIGHBOURS)
    trunks = highest(ranks, lengths, TRUNK_LENGTH * diameter)
    major = highest(ranks, lengths, CALIBRE_LENGTH * diameter)
    # By the mask, since dropping the low fits of a noisy photograph would raise the mean.
    sizes = running_median(points["mask_width_px"], points["vessel"], NEIGHBOURS)
    major = major[
        sizes[major] >= MIN_MAJOR_WIDTH * interquartile_mean(sizes[trunks], lengths[trunks])
    ]
    return interquartile_mean(widths[major], lengths[major] * _trust(points[major]))


def tortuosity_and_curvature(points: Array, diameter: int) -> tuple[float, float]:
    """Both depend on the mask alone."""
    widest = points[_widest(points, SHAPE_LENGTH * diameter)]
    return (
        1 + interquartile_mean(widest["tortuosity"] - 1, widest["length_px"]),
        interquartile_mean(abs(widest["curvature_per_px"]), widest["length_px"]),
    )


def _trust(points: Array) -> Array:
    """Profiles that fit worse than is typical count for less, by the inverse of their variance."""
    typical = interquartile_mean(points["signal_to_noise"], points["length_px"])
    return np.asarray(np.fmin(points["signal_to_noise"] / typical, 1) ** 2)


def _widest(points: Array, length: float) -> Array:
    widths = running_median(points["mask_width_px"], points["vessel"], 2 * NEIGHBOURS)
    return highest(widths, points["length_px"], length)
