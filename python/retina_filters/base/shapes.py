"""Tells lines, such as vessels, from filled shapes, such as a disc or a field of view."""

from collections.abc import Callable

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask

# As shares of the frame's shorter side: lines hold no circle of the first radius,
# and a field of view is wider than the second.
SOLID_RADIUS, MIN_FIELD_WIDTH = 0.03, 0.5
# As shares of the frame: what lines cover, and the least piece of them that is no speck.
MIN_LINE_SHARE, MAX_LINE_SHARE, MIN_PIECE_SHARE = 0.001, 0.35, 0.0002
MIN_SOLIDITY = 0.95  # the share of its hull that a field of view fills
MIN_ENCLOSED_SHARE = 0.9  # of dark lines, by the light ground
COARSE_SIDE = 200  # pixels that are enough to tell a shape
# Where vessels meet: the usual radius in their mean widths, and the most as a share of them.
MAX_KNOT_RADIUS, MAX_KNOT_SHARE = 3.5, 0.08
MIN_FILL_SHARE = 0.3  # of a disc, between the vessels that are drawn over it
MIN_SOLID_RADIUS, RIM_WIDTH = 2, 4  # pixels


def hull_of(mask: Mask) -> Mask:
    """The convex hull."""
    import cv2

    rows = np.flatnonzero(mask.any(axis=1))
    hull = np.zeros(mask.shape, np.uint8)
    if rows.size:
        first, last = mask.argmax(axis=1), mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)
        ends = np.column_stack([np.r_[first[rows], last[rows]], np.r_[rows, rows]])
        cv2.fillConvexPoly(hull, cv2.convexHull(ends.astype(np.int32)), 1)
    return hull.view(np.bool_)


def is_ground(light: Mask) -> bool:
    """Whether the light part lies around dark lines, or around a dark field of view."""
    step = 1 + min(light.shape) // COARSE_SIDE
    dark = ~light[::step, ::step]
    area = np.count_nonzero(dark)
    is_wide = area > (MIN_FIELD_WIDTH * min(dark.shape)) ** 2
    has_light_corners = light[[0, 0, -1, -1], [0, -1, 0, -1]].all()
    if is_wide and has_light_corners and area > MIN_SOLIDITY * np.count_nonzero(hull_of(dark)):
        return True
    if not MIN_LINE_SHARE * dark.size <= area <= MAX_LINE_SHARE * dark.size:
        return False
    # A white field of view is convex, so what is dark there lies outside its hull.
    if np.count_nonzero(dark & hull_of(~dark)) < MIN_ENCLOSED_SHARE * area:
        return False
    pieces = _core.without_islands(~light, max(2, round(MIN_PIECE_SHARE * light.size)))
    return bool(np.count_nonzero(pieces) > MIN_LINE_SHARE * light.size and is_lines(pieces))


def is_lines(mask: Mask) -> bool:
    solid = _solid_part(mask, round(SOLID_RADIUS * min(mask.shape)))
    return bool(np.count_nonzero(solid) < np.count_nonzero(mask) / 2)


def without_disc(mask: Mask, classes_of_marks: Callable[[], Array]) -> Mask:
    """Leave out a filled shape in a colour of its own."""
    area = int(np.count_nonzero(mask))
    outline = area - int(np.count_nonzero(_core.erode(mask, 1)))
    mean_width = 2 * area / max(1, outline)
    solid = _solid_part(mask, round(MAX_KNOT_RADIUS * mean_width))
    if not solid.any():
        return mask
    classes = classes_of_marks()
    if classes.min() == classes.max():
        return mask
    is_solid = _core.dilate(solid, RIM_WIDTH)[mask]
    kinds, counts = np.unique(classes[is_solid], return_counts=True)
    fills = [
        kind
        for kind, count in zip(kinds, counts, strict=True)
        if count > np.count_nonzero(classes == kind) / 2
    ]
    is_fill = is_solid & np.isin(classes, fills)
    if np.count_nonzero(is_fill) < MIN_FILL_SHARE * np.count_nonzero(is_solid):
        if np.count_nonzero(solid) > MAX_KNOT_SHARE * area:
            raise ValueError("it holds a filled shape, such as a disc, in its vessels' colour")
        return mask
    vessels = mask.copy()
    vessels[mask] = ~is_fill
    return vessels


def _solid_part(mask: Mask, radius: int) -> Mask:
    """What circles of that radius cover, inside the mask."""
    radius = min(max(MIN_SOLID_RADIUS, radius), max(mask.shape))
    core = _core.erode(mask, radius)
    return _core.dilate(core, radius) if core.any() else core
