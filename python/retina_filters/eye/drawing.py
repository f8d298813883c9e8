"""The overlay that shows an eye's anatomy, and what was measured in it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retina_filters.anatomy.arteries import VesselClasses
from retina_filters.anatomy.landmarks import Point
from retina_filters.base.arrays import Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.measurement import zone_b
from retina_filters.measurement.traits import Measurements
from retina_filters.photograph.drawing import VESSEL, Canvas

ARTERY_COLOUR, VEIN_COLOUR = (255, 20, 20), (30, 90, 255)
LANDMARK_COLOUR, USED_COLOUR = (255, 255, 255), (255, 240, 0)
DISC_COLOUR = (0, 0, 0)  # a disc is often burnt out
GROUND_BRIGHTNESS = 0.7  # or arteries would not stand out from a red fundus
FOVEA_RADIUS = 0.008  # of the picture's longer side


class Anatomy(NamedTuple):
    classes: VesselClasses | None
    disc: Mask | None
    fovea: Point | None


def draw_anatomy(
    photo: Photograph, vessels: Mask, anatomy: Anatomy, measured: Measurements | None, threads: int
) -> NDArray[np.uint8]:
    canvas = Canvas(photo, threads)
    classes = anatomy.classes
    if classes is None:
        canvas.fill(vessels, VESSEL)
    else:
        canvas.picture = (np.arange(256) * GROUND_BRIGHTNESS).astype(np.uint8).take(canvas.picture)
        canvas.fill(vessels & ~(classes.artery | classes.vein), VESSEL)
        canvas.fill(classes.artery, ARTERY_COLOUR)
        canvas.fill(classes.vein, VEIN_COLOUR)
    if anatomy.disc is not None:
        canvas.outline(anatomy.disc, DISC_COLOUR)
    if anatomy.fovea:
        canvas.circle(*anatomy.fovea, FOVEA_RADIUS * max(photo.shape), LANDMARK_COLOUR)
    if measured and math.isfinite(measured.disc_diameter_px):
        for radius in (zone_b.INNER, zone_b.OUTER):
            canvas.circle(
                measured.disc_row,
                measured.disc_column,
                radius * measured.disc_diameter_px,
                LANDMARK_COLOUR,
            )
        used = measured.graph.points[measured.zone_b_points]
        canvas.dots(used["row"], used["column"], USED_COLOUR)
    return canvas.picture
