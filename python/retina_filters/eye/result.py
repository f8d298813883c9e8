"""What `examine` found in one photograph, as arrays, as a row of a table and as a picture."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retina_filters.anatomy.arteries import VesselClasses
from retina_filters.anatomy.landmarks import Landmarks
from retina_filters.base.arrays import Mask
from retina_filters.base.threads import thread_count
from retina_filters.eye.drawing import Anatomy, draw_anatomy
from retina_filters.files.given import ImageLike
from retina_filters.files.write import encode_image
from retina_filters.measurement.columns import (
    ANATOMY_COLUMNS,
    METRIC_ANATOMY_COLUMNS,
    METRIC_COLUMNS,
    PIXEL_SIZE,
    TRAIT_COLUMNS,
    landmark_values,
    polarity_value,
    quality_values,
    values_of,
)
from retina_filters.measurement.traits import Measurements
from retina_filters.segmentation.segment import Segmentation

Source: TypeAlias = Literal["model", "edited", "given"]


@dataclass(frozen=True, eq=False)
class Eye:
    """The result of `examine`.

    A notebook shows it as a picture. Pickled or copied, it leaves the photograph behind.

    Attributes
    ----------
    status : {"ok", "rejected"}
        A rejected picture gets no measurements.
    reason : str
        Why the picture was rejected; else empty.
    segmentation : Segmentation
        It is there for a rejected picture too.
    landmarks : Landmarks
        The optic disc, the fovea and the side.
    artery, vein : (H, W) bool arrays, or None
        Crossings and undecided vessels are in neither. None for a grey picture, an angiogram or
        a rejected one.
    measurements : Measurements, or None
        None if the picture was rejected.
    mask_source : {"model", "given", "edited"}
        Whether the vessels are the model's, yours, or the model's with some of yours added.
    pixel_size_um : float, or None
        As it was given.
    has_side_conflict : bool
        Whether the picture contradicts the side that was given.
    """

    status: Literal["ok", "rejected"]
    reason: str
    segmentation: Segmentation
    landmarks: Landmarks
    artery: Mask | None = field(repr=False)
    vein: Mask | None = field(repr=False)
    measurements: Measurements | None
    mask_source: Source
    pixel_size_um: float | None
    has_side_conflict: bool = False

    @property
    def flags(self) -> frozenset[str]:
        """What makes the photograph doubtful: the flags of `segmentation`, and "side_conflict"."""
        return self.segmentation.flags | ({"side_conflict"} if self.has_side_conflict else set())

    def to_dict(self) -> dict[str, Any]:
        """Its row of results.csv, less the columns that describe a file.

        Returns
        -------
        dict
            From column to value. `pandas.DataFrame` takes a list of these.
        """
        found = self.segmentation
        row = quality_values(found.quality, self.flags, found.mask.shape)
        row["mask_source"] = self.mask_source
        row |= polarity_value(found.bright_vessels)
        row |= values_of(self.measurements, TRAIT_COLUMNS + ANATOMY_COLUMNS)
        row |= landmark_values(self.landmarks)
        if self.pixel_size_um is not None:
            row[PIXEL_SIZE.name] = self.pixel_size_um
            row |= values_of(self.measurements, METRIC_COLUMNS + METRIC_ANATOMY_COLUMNS)
        return row

    def preview(self, img: ImageLike | None = None) -> NDArray[np.uint8]:
        """Draw the arteries, the veins, the disc and zone B on the photograph.

        Parameters
        ----------
        img : array or path, optional
            The photograph. Only a result that was pickled or copied needs it.

        Returns
        -------
        (h, w, 3) uint8 array
            RGB, of at most 1024 pixels a side.
        """
        return self._draw(img, thread_count(None))

    def _draw(self, img: ImageLike | None, threads: int) -> NDArray[np.uint8]:
        found, classes = self.segmentation, None
        if self.artery is not None and self.vein is not None:
            classes = VesselClasses(self.artery, self.vein)
        anatomy = Anatomy(classes, self.landmarks.disc, self.landmarks.fovea)
        return draw_anatomy(found._backdrop(img), found.mask, anatomy, self.measurements, threads)

    def _repr_png_(self) -> bytes | None:
        return None if self.segmentation._photo is None else encode_image(self.preview(), ".png")
