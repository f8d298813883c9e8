"""What a decoder hands back."""

from dataclasses import dataclass, field
from typing import Literal

from retina_filters.base.arrays import Array, Shape

Side = Literal["left", "right"]


@dataclass(frozen=True, eq=False)
class Picture:
    """A file's pixels, and what its DICOM tags say of their size on the retina and of the eye.

    `stored_shape` is the file's own height and width, where its pixels had to be made square.
    """

    pixels: Array = field(repr=False)
    pixel_size_um: float | None = None
    side: Side | None = None
    stored_shape: Shape | None = None
