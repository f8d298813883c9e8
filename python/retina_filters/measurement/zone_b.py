"""The vessels that cross zone B, and their central retinal equivalents (Knudtson et al., 2003).

Radii are in disc diameters from the disc's centre.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from retina_filters.anatomy.disc import Circle
from retina_filters.base.arrays import Array, Mask
from retina_filters.vessels.graph import NO_JUNCTION, VesselGraph
from retina_filters.vessels.statistics import group_ends, interquartile_mean

INNER, OUTER = 1.0, 1.5  # half a diameter to one diameter from the disc's margin
# On a single circle, a fork or a gap that moves by a pixel would change which vessels count.
CIRCLES = np.linspace(INNER, OUTER, 11)
COURSE_RADII = 0.7, 2.5
MIN_COURSE_POINTS, MIN_STRETCH_POINTS = 6, 3  # that have a width
# An artery and a vein that run side by side are one wide vessel in a mask. So a stretch may be only
# this much wider than its whole course, which still allows for a fork.
MAX_SWELLING = 1.3
MIN_BRANCH_RATIO = 0.5  # of the trunk's width; a thinner twig does not end the trunk
FEWEST, WIDEST = 4, 6
ARTERY_BRANCHING, VEIN_BRANCHING = 0.88, 0.95
RING_SAMPLES = 72


class Stretch(NamedTuple):
    """A vessel's part in the zone, between two major forks."""

    width: float
    circles: Array  # those that it crosses, as indices in CIRCLES
    points: Array  # indices in the graph's points


class Equivalent(NamedTuple):
    width: float  # NaN with too few vessels
    vessels: int  # on most circles
    points: Array


def knudtson(widths: Sequence[float], branching: float) -> float:
    """Join the widest with the narrowest, carry an odd one over, and repeat until one is left."""
    left = sorted(widths)
    while len(left) > 1:
        half = len(left) // 2
        joined = [branching * math.hypot(left[index], left[-1 - index]) for index in range(half)]
        left = sorted([*joined, *left[half : len(left) - half]])
    return left[0]


def share_in_view(disc: Circle, field: Mask) -> float:
    turns = np.exp(2j * np.pi * np.arange(RING_SAMPLES) / RING_SAMPLES)
    ring = disc.diameter * np.outer(np.linspace(INNER, OUTER, 5), turns)
    rows, columns = np.rint([disc.row + ring.imag, disc.column + ring.real]).astype(int)
    in_frame = (rows >= 0) & (rows < field.shape[0]) & (columns >= 0) & (columns < field.shape[1])
    return float(np.count_nonzero(field[rows[in_frame], columns[in_frame]]) / ring.size)


def equivalent(graph: VesselGraph, of_class: Array, disc: Circle, branching: float) -> Equivalent:
    """The mean over the circles. `of_class` says for each segment whether it is of the class."""
    stretches = sorted(_stretches(graph, of_class, disc), key=lambda one: -one.width)
    widest = [
        [one for one in stretches if circle in one.circles][:WIDEST]
        for circle in range(len(CIRCLES))
    ]
    vessels = int(np.median([len(found) for found in widest]))
    if vessels < FEWEST:
        return Equivalent(math.nan, vessels, np.empty(0, np.intp))
    counted = [found for found in widest if len(found) >= FEWEST]
    widths = [knudtson([one.width for one in found], branching) for found in counted]
    points = np.unique(np.concatenate([one.points for found in counted for one in found]))
    return Equivalent(float(np.mean(widths)), vessels, points)


def _stretches(graph: VesselGraph, of_class: Array, disc: Circle) -> Iterator[Stretch]:
    points = graph.points
    radii = np.hypot(points["row"] - disc.row, points["column"] - disc.column) / disc.diameter
    is_near = of_class[points["segment"]] & (radii >= COURSE_RADII[0]) & (radii <= COURSE_RADII[1])
    near = np.flatnonzero(is_near)
    breaks = (np.diff(near) > 1) | (np.diff(points["vessel"][near]) != 0)
    at_fork = _at_major_fork(graph, of_class)
    for course in np.split(near, np.flatnonzero(breaks) + 1):
        along, widths = radii[course], points["width_px"][course]
        has_width = np.isfinite(widths)
        if np.count_nonzero(has_width) < MIN_COURSE_POINTS or along.min() > OUTER:
            continue
        usual = float(np.median(widths[has_width]))
        circles = np.flatnonzero((along.min() <= CIRCLES) & (along.max() >= CIRCLES))
        parts = np.cumsum(at_fork[course])
        crossing_parts = parts[abs(along - CIRCLES[circles, None]).argmin(axis=1)]
        for part in np.unique(crossing_parts):
            own = (parts == part) & (along >= INNER) & (along <= OUTER)
            measured, width = widths[own & has_width], usual
            if len(measured) >= MIN_STRETCH_POINTS:
                width = interquartile_mean(measured, np.ones(len(measured)))
            yield Stretch(
                min(width, MAX_SWELLING * usual), circles[crossing_parts == part], course[own]
            )


def _at_major_fork(graph: VesselGraph, of_class: Array) -> Mask:
    """The points at which three segments of the class meet, none of them a twig."""
    segments = graph.segments
    junction_at = np.full(len(graph.points), NO_JUNCTION)
    calibres = defaultdict(list)
    for end, at in zip(
        ("start_junction", "end_junction"), group_ends(graph.points["segment"]), strict=True
    ):
        junction_at[at] = segments[end]
        for junction, calibre in segments[[end, "calibre_px"]][of_class].tolist():
            calibres[junction].append(0 if math.isnan(calibre) else calibre)
    calibres.pop(NO_JUNCTION, None)
    major = [
        junction
        for junction, found in calibres.items()
        if len(found) == 3 and min(found) >= MIN_BRANCH_RATIO * max(found)
    ]
    return np.isin(junction_at, major)
