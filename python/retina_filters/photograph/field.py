"""What every step after segmentation needs to know of a photograph's field, worked out once."""

from dataclasses import dataclass, field

import numpy as np

from retina_filters.base.arrays import Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import erode
from retina_filters.photograph.extent import FieldExtent, extent_of

MIN_WORKING_DIAMETER = 600  # in a smaller field, sizes would not hide the staircase of the pixels
DIAMETER_PER_VESSEL_WIDTH = 320 / 1.8  # by the usual mean width of all vessels
MAX_CROP_FACTOR = 5  # a crop is taken to be at least a fifth of its field
POLARITY_SAMPLES = 50_000  # pixels of the frame
FLANK_DISTANCE = 0.01  # field diameters, which is a little over a trunk's width


@dataclass(frozen=True, eq=False)
class Field:
    """The part of a photograph that shows retina.

    `scale` is the whole field's diameter in pixels, of which a crop shows only a part.
    `bright_vessels` is the polarity, and is True for an angiogram.
    """

    mask: Mask = field(repr=False)
    extent: FieldExtent
    scale: float
    bright_vessels: bool

    @property
    def working_diameter(self) -> int:
        """The diameter that the lengths behind the traits follow.

        It ignores a crop's scale: that comes from its vessels' width, on which no trait may depend.
        """
        return max(self.extent.diameter, MIN_WORKING_DIAMETER)


def field_of(fov: Mask, photo: Photograph | None = None, vessels: Mask | None = None) -> Field:
    """Describe a field of view. The polarity and a crop's scale need the photograph's vessels.

    They follow from the vessels' pixels alone, so it does not matter who drew those.
    """
    extent = extent_of(fov)
    if photo is None or vessels is None:
        return Field(fov, extent, extent.diameter, bright_vessels=False)
    scale = _scale_of_crop(extent, vessels) if extent.is_crop else extent.diameter
    return Field(fov, extent, scale, _are_bright(vessels, photo, fov, scale))


def _scale_of_crop(extent: FieldExtent, vessels: Mask) -> float:
    area = np.count_nonzero(vessels)
    outline = area - np.count_nonzero(erode(vessels, 1))
    mean_width = 2 * area / outline if outline else 0
    scale = DIAMETER_PER_VESSEL_WIDTH * mean_width
    return float(np.clip(scale, extent.diameter, MAX_CROP_FACTOR * extent.diameter))


def _are_bright(vessels: Mask, photo: Photograph, fov: Mask, scale: float) -> bool:
    """Return True if most vessel pixels are brighter than the ground on their four sides."""
    height, width = vessels.shape
    step = max(1, vessels.size // POLARITY_SAMPLES)
    while np.gcd(step, width) > 1:  # or the samples would keep to a few columns
        step += 1
    rows, columns = np.divmod(step * np.flatnonzero(vessels.ravel()[::step]), width)
    distance = max(2, round(FLANK_DISTANCE * scale))
    flanks = (
        (rows + distance * np.array([[-1], [1], [0], [0]])).clip(0, height - 1),
        (columns + distance * np.array([[0], [0], [-1], [1]])).clip(0, width - 1),
    )
    green = photo.pixels[..., 1] if photo.pixels.ndim == 3 else photo.pixels
    is_ground = fov[flanks] & ~vessels[flanks]
    signs = np.sign(green[rows, columns].astype(np.float32) - green[flanks].astype(np.float32))
    return bool(signs[is_ground].sum() > 0)
