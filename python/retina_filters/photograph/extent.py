"""How large a field of view is, and the sizes in pixels that follow from that."""

import math
from dataclasses import dataclass

from retina_filters.base.arrays import Box, Mask
from retina_filters.base.masks import bounding_box

# Saved models depend on all of these. To tune a filter, give it constants of its own.
UNIT_DIAMETER = 600  # sizes are stated for a field this many pixels across
GROWTH_EXPONENT = 0.65  # growing in full proportion scores worse
GROWTH_STEPS_PER_OCTAVE = 8  # so that the photographs of one camera share a bank
MIN_GROWTH, MAX_GROWTH = 0.75, 9
DIAMETER_PER_RIM_PIXEL = 500
MIN_CROPPED_FIELD = 640  # a crop is taken to come from a field at least this large


@dataclass(frozen=True)
class FieldExtent:
    """The part of the frame that a field of view takes up.

    A crop reaches a corner of the frame, and so hides the field's true size. It may still show some
    border, unless it fills the frame.
    """

    box: Box
    area: int
    is_crop: bool
    fills_frame: bool

    @property
    def diameter(self) -> int:
        """The longer side of the bounding box."""
        return max(self.box.shape)

    @property
    def assumed_diameter(self) -> int:
        """That of the whole field, which a crop shows only a part of."""
        return max(self.diameter, MIN_CROPPED_FIELD) if self.is_crop else self.diameter

    @property
    def growth(self) -> float:
        return 1.0 if self.fills_frame else growth_for(self.diameter)

    @property
    def rim_width(self) -> int:
        """Pixels inside the border that the aperture's blur darkens."""
        return 0 if self.fills_frame else 1 + round(self.diameter / DIAMETER_PER_RIM_PIXEL)


def extent_of(inside: Mask) -> FieldExtent:
    box, area = bounding_box(inside)
    corners = inside[[0, 0, -1, -1], [0, -1, 0, -1]]
    return FieldExtent(box, area, is_crop=bool(corners.any()), fills_frame=area == inside.size)


def growth_for(diameter: int) -> float:
    """How much larger than in a field of `UNIT_DIAMETER` a filter should be."""
    octaves = math.log2((diameter / UNIT_DIAMETER) ** GROWTH_EXPONENT)
    growth = math.pow(2, round(GROWTH_STEPS_PER_OCTAVE * octaves) / GROWTH_STEPS_PER_OCTAVE)
    return min(max(MIN_GROWTH, growth), MAX_GROWTH)
