"""The circle that stands for an optic disc's mask, whoever drew that."""

import math
from typing import NamedTuple

import numpy as np

from retina_filters.base.arrays import Array, Box, Mask
from retina_filters.base.masks import bounding_box, erode, largest_solid

MAX_CUT_SHARE = 0.08  # of the outline; with more of it on the rim, the disc is cut
MIN_FREE_SHARE = 0.45  # with less of it in view, its centre would be a guess
MIN_FILL = 0.4  # of its bounding box
MAX_FIELD_SHARE = 0.4
MIN_DIAMETER_UM, MAX_DIAMETER_UM = 1000, 3000  # a disc is about 1,800 µm across
RIM_GAP = 0.04  # disc diameters; an outline this near the rim is the rim's


class Circle(NamedTuple):
    row: float
    column: float
    diameter: float


def disc_circle(disc: Mask, field: Mask) -> Circle | None:
    """The centroid and the diameter of equal area; for a cut disc, a fit to its free outline."""
    box, area = bounding_box(disc)
    if area == 0:
        return None
    gap = 1 + round(RIM_GAP * max(box.shape))
    near = Box(max(0, box.top - gap), max(0, box.left - gap), box.bottom + gap, box.right + gap)
    # Padding makes the frame's edge a rim too.
    body = largest_solid(np.pad(disc[near.slices], 1))
    outline = body & ~erode(body, 1)
    free = outline & erode(np.pad(field[near.slices], 1), gap)
    free_share = np.count_nonzero(free) / np.count_nonzero(outline)
    if free_share >= 1 - MAX_CUT_SHARE:
        rows, columns = body.nonzero()
        circle = Circle(rows.mean(), columns.mean(), 2 * math.sqrt(len(rows) / math.pi))
    elif free_share >= MIN_FREE_SHARE:
        circle = _fitted_circle(*free.nonzero())
    else:
        return None
    return Circle(
        float(circle.row + near.top - 1),
        float(circle.column + near.left - 1),
        float(circle.diameter),
    )


def _fitted_circle(rows: Array, columns: Array) -> Circle:
    """Kåsa's least squares. An outline's pixels lie half a pixel inside it."""
    terms = np.column_stack([2 * rows, 2 * columns, np.ones(len(rows))])
    row, column, rest = np.linalg.lstsq(terms, rows**2 + columns**2)[0]
    return Circle(row, column, 2 * math.sqrt(max(0, rest + row**2 + column**2)) + 1)


def check_disc(disc: Mask, field: Mask, name: str) -> None:
    """Refuse what cannot be a disc, such as a field of view or a mask of vessels. Blank is none."""
    box, area = bounding_box(disc)
    body = largest_solid(disc[box.slices]) if area else disc
    filled = np.count_nonzero(body)
    is_compact = filled >= MIN_FILL * math.prod(box.shape) and filled >= area / 2
    if area and not (is_compact and filled <= MAX_FIELD_SHARE * np.count_nonzero(field)):
        raise ValueError(
            f"{name} must be the optic disc: one filled patch, small beside the field of view"
        )


def pixel_size_fault(pixel_size_um: float, disc_diameter_px: float | None) -> str:
    """Say why no eye fits this pixel size; "" if one does, or if there is no disc to tell by."""
    diameter_um = pixel_size_um * (disc_diameter_px or math.nan)
    if not (diameter_um < MIN_DIAMETER_UM or diameter_um > MAX_DIAMETER_UM):
        return ""
    return (
        f"its pixel spacing of {pixel_size_um:g} µm was dropped, "
        f"since it would make the optic disc {diameter_um:.0f} µm across"
    )
