"""The topology of the vessel graph. Pixels are (row, column), and points column + 1j * row."""

import cmath
import math
from itertools import combinations, pairwise
from types import SimpleNamespace

import numpy as np
from scipy import ndimage
from skimage.morphology import disk, thin

COMPASS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]


def point(pixel):
    return complex(pixel[1], pixel[0])


def unit(vector):
    length = math.sqrt(vector.real**2 + vector.imag**2)
    return vector / length if length > 1e-9 else 1 + 0j


def path_length(path):
    return sum(math.dist(*pair) for pair in pairwise(path))


def fill_pinholes(mask, diameter):
    gaps, count = ndimage.label(np.pad(~mask, 1, constant_values=True))
    filled = mask.copy()
    for number in range(2, count + 1):  # the first is the outside
        hole = gaps[1:-1, 1:-1] == number
        size = math.sqrt(hole.sum())
        if size <= 0.008 * diameter:
            filled |= hole
        elif size <= 0.03 * diameter:
            walls = ndimage.binary_dilation(hole, disk(math.ceil(0.4 * size))) & ~hole
            filled |= hole & mask[walls].all()
    return filled


def neighbours(skeleton, pixel):
    """A diagonal neighbour counts only if no straight one lies between."""
    row, column = pixel
    return [
        (row + down, column + right)
        for down, right in COMPASS
        if (row + down, column + right) in skeleton
        and not (down and right and skeleton & {(row + down, column), (row, column + right)})
    ]


def paths_of(skeleton):
    links = {pixel: neighbours(skeleton, pixel) for pixel in skeleton}
    unwalked = {pixel: list(others) for pixel, others in links.items()}
    paths = []
    for start in sorted(skeleton, key=lambda pixel: (len(links[pixel]) == 2, pixel)):
        while unwalked[start]:
            path = [start]
            while len(path) == 1 or (len(links[path[-1]]) == 2 and unwalked[path[-1]]):
                path.append(unwalked[path[-1]].pop(0))
                unwalked[path[-1]].remove(path[-2])
            paths.append(path)
    return paths


def pruned(skeleton, radii):
    spurs = set()
    for path in paths_of(skeleton):
        for way in (path, path[::-1]):
            root, tip = (len(neighbours(skeleton, way[end])) for end in (0, -1))
            if root > 2 and tip == 1 and path_length(way) < 1.6 * radii[way[0]] + 1:
                spurs.update(way[1:])
    return skeleton - spurs


def arm_of(branch, path, is_fork, radii, diameter):
    """The end of a branch at which `path` starts."""
    arm = SimpleNamespace(branch=branch, path=path, fork=None, junction=-1, margin=0, partner=None)
    if is_fork:
        arm.fork = path[0]
        arm.margin = min(math.ceil(1.5 * radii[path[0]]), (len(path) - 1) // 2)
        far = min(len(path) - 1, arm.margin + math.ceil(0.015 * diameter))
        arm.middle = (point(path[arm.margin]) + point(path[far])) / 2
        arm.direction = unit(point(path[far]) - point(path[arm.margin]))
        arm.radius = radii[path[(arm.margin + far) // 2]]
    return arm


def turn(one, other):
    across = unit(other.middle - one.middle)
    return abs(cmath.phase(across / -one.direction)) + abs(cmath.phase(other.direction / across))


def is_link(ends, arms, radii):
    if not all(end.fork for end in ends):
        return False
    length, reach = path_length(ends[0].path), radii[ends[0].fork] + radii[ends[1].fork]
    ins, outs = (
        [arm for arm in arms if arm.fork == end.fork and arm.branch != end.branch] for end in ends
    )
    is_shallow_crossing = len(ins) == len(outs) == 2 and any(
        max(map(turn, ins, order)) < math.radians(40) for order in (outs, outs[::-1])
    )
    return length < reach or (length <= 6 * reach and is_shallow_crossing)


def pair_up(meeting):
    def cost(pair):
        return round(1e6 * (turn(*pair) + abs(math.log(pair[0].radius / pair[1].radius))))

    limit = math.radians(55 if len(meeting) == 3 else 100)
    for one, other in sorted(combinations(meeting, 2), key=cost) if len(meeting) <= 12 else ():
        is_free = not one.partner and not other.partner
        if is_free and one.branch != other.branch and turn(one, other) < limit:
            one.partner, other.partner = other, one


def trace(mask, diameter):
    """The filled mask, its radii, the junctions, and each vessel as the arms by which it enters."""
    mask = fill_pinholes(mask, diameter)
    radii = np.minimum(ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1], 128)
    skeleton = pruned(set(map(tuple, np.argwhere(thin(mask)).tolist())), radii)
    arms = [
        arm_of(branch, way, len(neighbours(skeleton, way[0])) > 2, radii, diameter)
        for branch, path in enumerate(paths_of(skeleton))
        for way in (path, path[::-1])
    ]
    branches = list(zip(arms[::2], arms[1::2], strict=True))
    clusters = [{fork} for fork in dict.fromkeys(arm.fork for arm in arms if arm.fork)]
    kept = []
    for one, other in branches:
        one.exit, other.exit = other, one
        if not is_link((one, other), arms, radii):
            kept += [one, other]
            continue
        first, *rest = (forks for forks in clusters if forks & {one.fork, other.fork})
        for forks in rest:
            clusters.remove(forks)
            first |= forks
    for junction, forks in enumerate(clusters):
        meeting = [arm for arm in kept if arm.fork in forks]
        pair_up(meeting)
        for arm in meeting:
            arm.junction = junction

    vessels, taken = [], set()
    for start in sorted(kept, key=lambda arm: bool(arm.partner)):
        course, arm = [], start
        while arm and arm.branch not in taken:
            taken.add(arm.branch)
            course.append(arm)
            arm = arm.exit.partner
        vessels += [course] if course else []
    junctions = [sum(map(point, forks)) / len(forks) for forks in clusters]
    return mask, radii, junctions, vessels
