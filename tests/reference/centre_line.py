"""The geometry of the vessel graph. Points are column + 1j * row."""

import math

import numpy as np
from scipy import ndimage

from reference.vessel_graph import point, trace, unit


def ray_length(mask, start, direction, limit):
    distances = np.arange(0.25, limit, 0.5)
    at = start + distances * direction
    coverage = ndimage.map_coordinates(
        mask, [at.imag, at.real], float, order=1, mode="grid-constant"
    )
    total, before = 0, 1
    for distance, now in zip(distances, coverage, strict=True):
        if now < 1e-9 or (before < 0.5 - 1e-9 and now > before + 1e-9 and distance > 1):
            break
        total, before = total + now / 2, now
    return total


def cross_section(mask, at, direction, limit):
    """The middle of the mask, and its radius."""
    left, right = (ray_length(mask, at, side * direction, limit) for side in (1j, -1j))
    return at + 1j * direction * ((left - right) / 2), (left + right) / 2


def distance_to_tip(mask, middle, radius, outward, reach):
    margin = math.ceil(reach + radius) + 2
    rows, columns = np.mgrid[-margin : mask.shape[0] + margin, -margin : mask.shape[1] + margin]
    local = (columns + 1j * rows - middle) * outward.conjugate()
    near = abs(local.real - reach / 2) <= reach / 2 + 1e-7
    near &= abs(local.imag) <= 0.85 * radius + 1e-7
    local, is_vessel = local[near], np.pad(mask, margin)[near]
    count = is_vessel.sum()
    if count in (0, len(local)):
        return 0
    fits = []
    for cap in (0, np.sqrt(radius**2 - local.imag**2)):
        distances = (local.real - cap).round(7)
        order = np.lexsort([is_vessel, distances])
        ends = distances[order[count - 1 : count + 1]]
        fits.append((is_vessel[order[count:]].sum(), ends.mean()))
    return np.mean([distance for misfits, distance in fits if misfits == min(fits)[0]])


def way_to_tip(mask, body, chord, radius):
    behind = body[max(0, int(len(body) - 1 - 2 * radius - 4))]
    outward = unit(body[-1] - behind if len(body) > 1 else chord)
    here, found = cross_section(mask, body[-1], outward, 2 * radius + 1)
    way, radii = [], [found]
    while True:
        ahead = ray_length(mask, here, outward, 4 * radius + 4)
        stride = min(radius, ahead - radii[-1] - 1)
        if stride < 0.5 + 1e-7 or len(way) == 8:
            break
        here, found = cross_section(mask, here + stride * outward, outward, 2 * radius + 1)
        behind, _ = cross_section(mask, here - (radius + 3) * outward, outward, 2 * radius + 1)
        outward = unit(here - behind)
        way.append(here)
        radii.append(found)
    rest = distance_to_tip(mask, here, sum(radii) / len(radii), outward, ahead + 2)
    return [*way, here + rest * outward] if rest > 1e-7 else way


def smooth_at(line, distances, sigma, distance):
    """The position, the tangent and the curvature of a weighted parabola."""
    pieces = max(2, math.ceil(6 * distances[-1] / sigma))
    step = max(1e-9, distances[-1] / pieces)
    samples = np.interp(np.linspace(0, distances[-1], pieces + 1), distances, line)
    centre = min(pieces, int(distance / step + 0.499))
    offsets = np.arange(pieces + 1) - centre
    weights = np.exp(-((offsets * step / sigma) ** 2) / 2) * (abs(offsets) * step <= 3 * sigma)
    parabola = np.poly1d(np.polyfit(offsets, samples, 2, w=np.sqrt(weights)))
    position, velocity, bend = (parabola.deriv(n)(distance / step - centre) for n in range(3))
    curvature = (velocity.conjugate() * bend).imag / max(abs(velocity), 1e-9) ** 3
    return position, unit(complex(velocity)), curvature


def stretch_of(arm, mask, radii, junctions):
    """The way in, the undistorted part of the skeleton, the way out, and the radius."""
    path, last = arm.path, len(arm.path) - 1
    is_ring = arm.junction < 0 and path[0] == path[-1]
    radius = sum(radii[path[len(path) * fifth // 5]] for fifth in range(1, 5)) / 4
    hook = 0 if is_ring else min(int(1.5 * radius + 1), last // 3)
    first, dropped = (hook if end.junction < 0 else end.margin for end in (arm, arm.exit))
    body = [point(pixel) for pixel in path[first : len(path) - dropped]]
    chord = point(path[-1]) - point(path[0])

    def way_out(end, along, towards):
        if end.junction >= 0:
            return [junctions[end.junction]]
        return [] if is_ring else way_to_tip(mask, along, towards, radius)

    return way_out(arm, body[::-1], -chord)[::-1], body, way_out(arm.exit, body, chord), radius


def segments_of(course, mask, radii, junctions, diameter):
    stretches = [stretch_of(arm, mask, radii, junctions) for arm in course]
    line, marks = list(stretches[0][0]), []
    for index, (_, body, way_out, _) in enumerate(stretches):
        if index + 1 < len(stretches):
            way_out = [(body[-1] + stretches[index + 1][1][0]) / 2]
        start = marks[-1][-1] if marks else 0
        marks.append([start, len(line), len(line) + len(body) - 1, len(line + body + way_out) - 1])
        line += body + way_out
    distances = np.r_[0, np.cumsum(abs(np.diff(line)))]

    for (*_, radius), indices in zip(stretches, marks, strict=True):
        start, body_start, body_end, end = distances[indices]
        pieces = max(2, math.ceil((end - start) / (0.006 * diameter)))
        slack = 0.501 * (end - start) / pieces
        rows = []
        for distance in start + np.arange(pieces + 1) * ((end - start) / pieces):
            position, tangent, _ = smooth_at(line, distances, 0.006 * diameter, distance)
            curvature = width = math.nan
            if distances[-1] >= 4 * 0.016 * diameter:
                *_, curvature = smooth_at(line, distances, 0.016 * diameter, distance)
            if body_start - slack <= distance <= body_end + slack:
                width = 2 * cross_section(mask, position, tangent, 4 * radius + 4)[1] or math.nan
            rows.append(
                (position.imag, position.real, tangent.imag, tangent.real, curvature, width)
            )
        yield rows


def trace_vessels(mask, diameter):
    """Each segment's points; its vessel and its junctions; and the junctions' places."""
    mask, radii, junctions, vessels = trace(mask, diameter)
    points = [
        rows for course in vessels for rows in segments_of(course, mask, radii, junctions, diameter)
    ]
    links = [
        (vessel, arm.junction, arm.exit.junction)
        for vessel, course in enumerate(vessels)
        for arm in course
    ]
    return points, links, [(place.imag, place.real) for place in junctions]
