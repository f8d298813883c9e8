"""Traits of the arteries and of the veins, and their calibre round the optic disc."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retina_filters.anatomy.arteries import VesselClasses
from retina_filters.anatomy.disc import disc_circle
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.column import column
from retina_filters.measurement import zone_b
from retina_filters.measurement.summaries import calibre, tortuosity_and_curvature
from retina_filters.photograph.field import Field
from retina_filters.vessels.graph import VesselGraph
from retina_filters.vessels.statistics import mean_by_group

MIN_ZONE_IN_VIEW = 0.65
MIN_CLASSED_SHARE = 0.25  # of a segment's points; a short one lies mostly in its crossings
NO_CLASSES, NO_DISC = "no arteries and veins were given", "the optic disc is not in view"


def _column(unit: str, meaning: str) -> Any:
    return column(unit, meaning, since=2, default=math.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class ArteriovenousTraits:
    """The part of `Measurements` that needs anatomy. `zone_b_points` index the points used."""

    disc_row: float = _column("px", "The row of the optic disc's centre")
    disc_column: float = _column("px", "Its column")
    disc_diameter_px: float = _column("px", "The diameter of a circle of the disc's area")
    crae_px: float = _column("px", "The central retinal artery equivalent, in zone B")
    crve_px: float = _column("px", "The central retinal vein equivalent")
    avr: float = _column("", "CRAE over CRVE")
    crae_dd: float = _column("", "CRAE over the disc's diameter")
    crve_dd: float = _column("", "CRVE over the disc's diameter")
    arteries_used: float = _column("", "The arteries behind CRAE, at most 6")
    veins_used: float = _column("", "The veins behind CRVE, at most 6")
    zone_b_in_view: float = _column("", "The share of zone B that is in the field of view")
    artery_calibre_px: float = _column("px", "`calibre_px` of the arteries")
    vein_calibre_px: float = _column("px", "`calibre_px` of the veins")
    artery_calibre_dd: float = _column("", "The arteries' calibre over the disc's diameter")
    vein_calibre_dd: float = _column("", "The veins' calibre over the disc's diameter")
    artery_tortuosity: float = _column("", "`tortuosity` of the arteries")
    vein_tortuosity: float = _column("", "`tortuosity` of the veins")
    artery_density: float = _column("", "The share of the field of view that is artery")
    vein_density: float = _column("", "The share of the field of view that is vein")
    anatomy_reason: str = column("", "Why any of these is undefined", since=2, default=NO_CLASSES)
    disc_diameter_um: float = _column("µm", "`disc_diameter_px` on the retina")
    crae_um: float = _column("µm", "`crae_px` on the retina")
    crve_um: float = _column("µm", "`crve_px` on the retina")
    artery_calibre_um: float = _column("µm", "`artery_calibre_px` on the retina")
    vein_calibre_um: float = _column("µm", "`vein_calibre_px` on the retina")
    zone_b_points: NDArray[np.intp] = field(
        repr=False, default_factory=lambda: np.empty(0, np.intp)
    )


def arteriovenous_traits(
    graph: VesselGraph, field: Field, classes: VesselClasses, disc: Mask | None
) -> dict[str, Any]:
    """The values that are defined, less the metric ones."""
    circle = None if disc is None else disc_circle(disc, field.mask)
    values: dict[str, Any] = {}
    reasons = [classes.reason] if classes.reason else []
    in_view = 0.0
    if circle is None:
        reasons.append(NO_DISC)
    else:
        in_view = zone_b.share_in_view(circle, field.mask)
        values |= {
            "disc_row": circle.row,
            "disc_column": circle.column,
            "disc_diameter_px": circle.diameter,
            "zone_b_in_view": in_view,
        }
        if in_view < MIN_ZONE_IN_VIEW:
            reasons.append(f"only {in_view:.0%} of zone B is in view")
    if classes.reason:
        return values | {"anatomy_reason": "; ".join(reasons)}

    half = field.working_diameter // 2  # each class has half of the vessels' length
    disc_diameter = circle.diameter if circle else math.nan
    artery_share, vein_share = (
        _share_of_segments(graph, mask) for mask in (classes.artery, classes.vein)
    )
    used = [np.empty(0, np.intp)]
    for kind, plural, equivalent, branching, mask, of_class in (
        (
            "artery",
            "arteries",
            "crae",
            zone_b.ARTERY_BRANCHING,
            classes.artery,
            artery_share > vein_share,
        ),
        ("vein", "veins", "crve", zone_b.VEIN_BRANCHING, classes.vein, vein_share > artery_share),
    ):
        of_class = of_class & (artery_share + vein_share >= MIN_CLASSED_SHARE)
        points = graph.points[of_class[graph.points["segment"]]]
        values[f"{kind}_density"] = int(np.count_nonzero(mask & field.mask)) / field.extent.area
        values[f"{kind}_calibre_px"] = calibre(points, half)
        values[f"{kind}_calibre_dd"] = values[f"{kind}_calibre_px"] / disc_diameter
        values[f"{kind}_tortuosity"], _ = tortuosity_and_curvature(points, half)
        if circle is None or in_view < MIN_ZONE_IN_VIEW:
            continue
        found = zone_b.equivalent(graph, of_class, circle, branching)
        if math.isnan(found.width):
            reasons.append(f"only {found.vessels} {plural} could be measured in zone B")
        values[f"{plural}_used"] = found.vessels
        values[f"{equivalent}_px"] = found.width
        values[f"{equivalent}_dd"] = found.width / disc_diameter
        used.append(found.points)
    values["avr"] = values.get("crae_px", math.nan) / values.get("crve_px", math.nan)
    return values | {"anatomy_reason": "; ".join(reasons), "zone_b_points": np.concatenate(used)}


def _share_of_segments(graph: VesselGraph, mask: Mask) -> Array:
    points = graph.points
    return mean_by_group(
        mask[graph.nearest_pixels()].astype(float), np.ones(len(points)), points["segment"]
    )
