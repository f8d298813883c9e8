"""Makes whole trees agree on artery or vein, by belief propagation over the vessel graph.

Odds are natural logarithms, and positive for artery.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np

from retina_filters.base.arrays import Array

MAX_POINT_ODDS = 4  # the network's errors are not independent, so none of its answers is certain
POINTS_PER_OPINION = 5  # neighbouring points see the same pixels
ROUNDS = 12
# How far one segment's class carries to another at their junction; negative for the other class.
ALONG_VESSEL = 3.0
AT_FORK = 2.0
ACROSS_CROSSING = -1.0  # two vessels that cross are an artery and a vein
FORK_DEGREE, CROSSING_DEGREE = 3, 4


def segment_odds(point_odds: Array, points: Array, segments: Array) -> Array:
    """`points` and `segments` are a vessel graph's."""
    # The width is undefined at a junction, where the pixels are another vessel's too.
    weights = np.where(np.isfinite(points["mask_width_px"]), 1, 0.2) / POINTS_PER_OPINION
    opinions = weights * point_odds.clip(-MAX_POINT_ODDS, MAX_POINT_ODDS)
    own = np.bincount(points["segment"], opinions, len(segments))
    senders, receivers, couplings = _neighbours(segments)
    # Each pair stands twice, once in each half of the arrays.
    replies = np.roll(np.arange(len(senders)), len(senders) // 2)
    messages, beliefs = np.zeros(len(senders)), own
    for _ in range(ROUNDS):
        told = np.tanh((beliefs[senders] - messages[replies]) / 2) * np.tanh(couplings / 2)
        messages = (messages + 2 * np.arctanh(told)) / 2
        beliefs = own + np.bincount(receivers, messages, len(segments))
    return np.asarray(beliefs)


def _neighbours(segments: Array) -> tuple[Array, Array, Array]:
    meeting = defaultdict(list)
    for index, vessel, *junctions in segments[
        ["id", "vessel", "start_junction", "end_junction"]
    ].tolist():
        for junction in set(junctions) - {-1}:
            meeting[junction].append((index, vessel))
    pairs = []
    for ends in meeting.values():
        is_crossing = len(ends) == CROSSING_DEGREE and len({vessel for _, vessel in ends}) == 2
        for (first, its_vessel), (second, other_vessel) in combinations(ends, 2):
            if its_vessel == other_vessel:
                pairs.append((first, second, ALONG_VESSEL))
            elif len(ends) <= FORK_DEGREE:
                pairs.append((first, second, AT_FORK / 2))  # a branch meets two segments
            elif is_crossing:
                pairs.append((first, second, ACROSS_CROSSING / 2))
    firsts, seconds, couplings = np.reshape(pairs, (-1, 3)).T
    return (
        np.append(firsts, seconds).astype(int),
        np.append(seconds, firsts).astype(int),
        np.tile(couplings, 2),
    )
