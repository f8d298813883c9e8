"""The vessels that cross zone B, and their central retinal equivalents (Knudtson et al., 2003).

Radii are in disc diameters from the disc's centre.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retina_filters.anatomy.disc import Circle
from retina_filters.base.arrays import Array, Mask
from retina_filters.measurement.graph import NO_JUNCTION, VesselGraph
from retina_filters.measurement.statistics import group_ends, interquartile_mean

INNER, OUTER = 1.0, 1.5  # half a diameter to one diameter from the disc's margin
GATE = 1.1  # a vessel that forks before this radius crosses the zone as its two branches
MIN_SPAN = 0.1
MIN_POINTS = 2
MIN_BRANCH_RATIO = 0.5  # of the trunk's width; a thinner twig does not end the trunk
# An artery and a vein that run side by side are one wide vessel in a mask. So a trunk may be only
# this much wider than its vessel is between these radii, which still allows for a fork.
MAX_SWELLING, COURSE_RADII = 1.3, (0.7, 2.5)
WIDEST = 6
ARTERY_BRANCHING, VEIN_BRANCHING = 0.88, 0.95
RING_SAMPLES = 72


class Trunk(NamedTuple):
    width: float
    points: Array  # indices in the graph's points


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


def widest_trunks(graph: VesselGraph, of_class: Array, disc: Circle) -> list[Trunk]:
    """Up to six, widest first. `of_class` says for each segment whether it is of the class."""
    points = graph.points
    radii = np.hypot(points["row"] - disc.row, points["column"] - disc.column) / disc.diameter
    chosen = np.flatnonzero(of_class[points["segment"]] & (radii >= INNER) & (radii <= OUTER))
    breaks = (np.diff(chosen) > 1) | (np.diff(points["vessel"][chosen]) != 0)
    forks = _Forks(graph, of_class)
    is_near = of_class[points["segment"]] & (radii > COURSE_RADII[0]) & (radii < COURSE_RADII[1])
    near = points[is_near & np.isfinite(points["width_px"])]
    trunks = []
    for course in np.split(chosen, np.flatnonzero(breaks) + 1) if len(chosen) else ():
        outward = course if radii[course[0]] <= radii[course[-1]] else course[::-1]
        stretch = _trunk_of(outward, radii, forks)
        widths = points["width_px"][stretch]
        if np.count_nonzero(np.isfinite(widths)) >= MIN_POINTS:
            usual = np.median(near["width_px"][near["vessel"] == points["vessel"][stretch[0]]])
            width = min(interquartile_mean(widths, np.ones(len(widths))), MAX_SWELLING * usual)
            trunks.append(Trunk(float(width), stretch))
    return sorted(trunks, key=lambda trunk: -trunk.width)[:WIDEST]


class _Forks:
    """The junctions at which three segments of the class meet."""

    def __init__(self, graph: VesselGraph, of_class: Array) -> None:
        segments = graph.segments
        self._junction_at = np.full(len(graph.points), NO_JUNCTION)
        calibres = defaultdict(list)
        for end, at in zip(
            ("start_junction", "end_junction"), group_ends(graph.points["segment"]), strict=True
        ):
            self._junction_at[at] = segments[end]
            for junction, calibre in segments[[end, "calibre_px"]][of_class].tolist():
                calibres[junction].append(0 if math.isnan(calibre) else calibre)
        calibres.pop(NO_JUNCTION, None)
        meetings = {junction: sorted(found, reverse=True) for junction, found in calibres.items()}
        self._all = [junction for junction, found in meetings.items() if len(found) == 3]
        self._major = [
            one for one in self._all if meetings[one][2] >= MIN_BRANCH_RATIO * meetings[one][0]
        ]

    def is_at(self, point: int) -> bool:
        return self._junction_at[point] in self._all

    def are_major(self, points: Array) -> Mask:
        return np.isin(self._junction_at[points], self._major)


def _trunk_of(outward: Array, radii: Array, forks: _Forks) -> Array:
    """The part of a course through the zone that lies before its first fork.

    It is empty for a branch whose trunk is counted, and for a course that only grazes the zone.
    """
    is_branch = radii[outward[0]] > GATE and forks.is_at(outward[0])
    at_fork = forks.are_major(outward)
    ends = np.flatnonzero(at_fork & (radii[outward] > GATE))
    reaches_fork = len(ends) > 0 and radii[outward[0]] <= GATE
    if is_branch or not (reaches_fork or np.ptp(radii[outward]) >= MIN_SPAN):
        return outward[:0]
    first = np.flatnonzero(at_fork & (radii[outward] <= GATE)).max(initial=0)
    return outward[first : ends[0] if len(ends) else None]
