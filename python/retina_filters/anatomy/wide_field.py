"""Tells a wide field by its small disc, and finds the part of it that a usual camera would show."""

import math

from retina_filters.anatomy.disc import Circle
from retina_filters.base.arrays import pixel_grid
from retina_filters.photograph.field import Field, field_of

# Of the field's diameter. A disc is 0.13 of a 45° field, and 0.07 of a 130° one.
MAX_WIDE_DISC, MIN_USUAL_DISC = 0.09, 0.1
MAX_OVERDRAWN_DISC = 0.17  # the network draws a small disc up to twice too large
POLE_DIAMETER = 0.5
USUAL_FOVEA_DISTANCES = (2, 3.4)  # disc diameters


def is_wide(field: Field, disc: Circle) -> bool:
    return disc.diameter < MAX_WIDE_DISC * field.extent.diameter


def may_be_wide(field: Field, disc: Circle | None, fovea: tuple[float, float] | None) -> bool:
    """Return True unless the disc that was seen in the whole field is surely too large."""
    if disc is None:
        return True
    nearest, farthest = USUAL_FOVEA_DISTANCES
    is_borne_out = fovea and nearest < math.dist(fovea, disc[:2]) / disc.diameter < farthest
    limit = MIN_USUAL_DISC if is_borne_out else MAX_OVERDRAWN_DISC
    return disc.diameter < limit * field.extent.diameter


def posterior_pole(field: Field, disc: Circle | None) -> Field:
    """Return a round field about the disc, or else the middle, that is as wide as a usual one."""
    top, left, bottom, right = field.extent.box
    row, column = disc[:2] if disc else ((top + bottom) / 2, (left + right) / 2)
    rows, columns = pixel_grid(field.mask)
    radius = POLE_DIAMETER * field.extent.diameter / 2
    pole = field.mask & ((columns - column) ** 2 <= radius**2 - (rows - row) ** 2)
    return field_of(pole) if pole.any() else field
