"""Every preparation by name, with those of the paper's network and of the anatomy's.

Saved models depend on every step here; a change needs a new model format version.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, FloatImage, Mask, whole
from retina_filters.base.checks import check_choice, check_int
from retina_filters.base.grey import LUMA
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import erode
from retina_filters.base.resample import (
    resample_mask,
    resample_photograph,
    resample_plane,
)
from retina_filters.filters.bank import planned
from retina_filters.filters.clahe import equalise
from retina_filters.filters.enhance import filter_equalised
from retina_filters.filters.sizes import Sizes, bank_for
from retina_filters.models.field_preparation import (
    ColourPreparation,
    ContrastPreparation,
    FieldPreparation,
    GreyPreparation,
)
from retina_filters.models.prepared import Prepared, scaled_shape
from retina_filters.photograph.field import Field, field_of


@dataclass(frozen=True)
class PaperPreparation:
    """Dharmawan et al. 2019: f_en of the whole frame, or f_CLAHE for their comparison arm."""

    sizes: Sizes
    source: str = "enhanced"
    reduction: int = 1
    rim: int = 2

    kind = "paper"
    channels = 1

    def __post_init__(self) -> None:
        check_choice("source", self.source, ["enhanced", "clahe"])
        check_int("reduction", self.reduction, 1, 64)
        check_int("rim", self.rim, 0, 64)

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        equalised = equalise(photo, mask, LUMA, threads)
        if self.source == "clahe":
            plane = np.divide(equalised, 255, dtype=np.float32)
        else:
            plane = filter_equalised(
                equalised, mask, planned(bank_for(self.sizes)), self.rim, threads
            )
        box = whole(mask)
        height, width = (max(1, round(side / self.reduction)) for side in mask.shape)
        inside = resample_mask(mask, box, (height, width), threads)
        return Prepared(
            resample_plane(plane, box, (height, width), threads)[..., None], inside, box
        )


@dataclass(frozen=True)
class AnatomyPreparation:
    """The field of view `diameter` across: the contrast of red, green and blue, and the vessels."""

    diameter: int
    vessel_input: bool = False

    kind = "anatomy"

    def __post_init__(self) -> None:
        check_int("diameter", self.diameter, 32, 4096)

    @property
    def channels(self) -> int:
        return 3 + self.vessel_input

    def prepare(self, photo: Photograph, mask: Mask, threads: int) -> Prepared:
        return self.prepare_field(photo, field_of(mask), threads)

    def prepare_field(
        self, photo: Photograph, field: Field, threads: int, vessels: Mask | None = None
    ) -> Prepared:
        extent = field.extent
        box, shape = extent.box, scaled_shape(extent.box, self.diameter / extent.diameter)
        inside = resample_mask(field.mask, box, shape, threads)
        coverage = None if vessels is None else resample_plane(vessels, box, shape, threads)
        rgb = resample_photograph(photo, box, shape, threads)
        return Prepared(self.inputs(rgb, inside, coverage, threads), inside, box)

    def inputs(
        self, rgb: Array, mask: Mask, vessels: FloatImage | None, threads: int
    ) -> FloatImage:
        """From 16-bit RGB, and the share of each pixel that is vessel."""
        planes = np.empty((self.channels, *mask.shape), np.float32)
        _core.log_contrast(planes[:3], rgb, erode(mask, 1), threads)
        if self.vessel_input:
            assert vessels is not None
            np.multiply(vessels.clip(0, 1), 2, out=planes[3])
        return np.moveaxis(planes, 0, -1)


Preparation: TypeAlias = FieldPreparation | PaperPreparation | AnatomyPreparation
PREPARATIONS: dict[str, type[Preparation]] = {
    one.kind: one
    for one in (
        ContrastPreparation,
        GreyPreparation,
        ColourPreparation,
        PaperPreparation,
        AnatomyPreparation,
    )
}
