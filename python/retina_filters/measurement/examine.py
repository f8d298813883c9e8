"""The whole job on one photograph. A cohort runs the same code."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters.anatomy.arteries import VesselClasses, classify
from retina_filters.anatomy.landmarks import NOT_FOUND, Landmarks, find_landmarks
from retina_filters.base.arrays import Mask
from retina_filters.base.image_rule import Photograph, as_mask, check_vessel_mask
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.files.write import encode_image
from retina_filters.measurement.columns import (
    ANATOMY_COLUMNS,
    METRIC_ANATOMY_COLUMNS,
    METRIC_COLUMNS,
    PIXEL_SIZE,
    QUALITY_COLUMNS,
    TRAIT_COLUMNS,
    landmark_values,
    polarity_value,
    values_of,
)
from retina_filters.measurement.drawing import Anatomy, draw_anatomy
from retina_filters.measurement.traits import Measurements, check_pixel_size, measure, with_anatomy
from retina_filters.models.loading import load_for_task
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.photograph.fov import given_or_detected
from retina_filters.photograph.quality import Quality
from retina_filters.segmentation.segment import Segmentation, segment_with, with_mask
from retina_filters.segmentation.segmenter import bind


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
    mask_source : {"model", "given"}
        Whether the vessels are the network's or yours.
    pixel_size_um : float, or None
        As it was given.
    """

    status: Literal["ok", "rejected"]
    reason: str
    segmentation: Segmentation
    landmarks: Landmarks
    artery: Mask | None = field(repr=False)
    vein: Mask | None = field(repr=False)
    measurements: Measurements | None
    mask_source: Literal["model", "given"]
    pixel_size_um: float | None

    @property
    def flags(self) -> frozenset[str]:
        """What makes the photograph doubtful."""
        return self.segmentation.flags

    def to_dict(self) -> dict[str, Any]:
        """Its row of results.csv, less the columns that describe a file.

        Returns
        -------
        dict
            From column to value. `pandas.DataFrame` takes a list of these.
        """
        found = self.segmentation
        row = describe(found.quality, found.flags, found.mask.shape)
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
        found, classes = self.segmentation, None
        if self.artery is not None and self.vein is not None:
            classes = VesselClasses(self.artery, self.vein)
        anatomy = Anatomy(classes, self.landmarks.disc, self.landmarks.fovea)
        return draw_anatomy(
            found._backdrop(img), found.mask, anatomy, self.measurements, thread_count(None)
        )

    def _repr_png_(self) -> bytes | None:
        return None if self.segmentation._photo is None else encode_image(self.preview(), ".png")


def examine(
    img: ImageLike,
    *,
    mask: ArrayLike | None = None,
    pixel_size_um: float | None = None,
    threads: int | None = None,
) -> Eye:
    """Segment a fundus photograph and rate it; if it is sound, find its anatomy and measure it.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    mask : (H, W) mask, optional
        Vessels of your own, in place of the shipped network's.
    pixel_size_um : float, optional
        The side of a pixel on the retina. It is never guessed, nor read from a DICOM file.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Eye
        Check its `status` and `flags`. `to_dict()` gives its row of a table.

    References
    ----------
    Knudtson et al., 2003, for CRAE, CRVE and their ratio.

    Examples
    --------
    >>> import retina_filters as rf
    >>> eye = rf.examine(rf.datasets.sample_photograph())
    >>> eye.status, eye.landmarks.side
    ('ok', 'left')
    >>> round(eye.to_dict()["avr"], 1)
    0.7
    """
    if pixel_size_um is not None:
        pixel_size_um = check_pixel_size(pixel_size_um)
    photo, threads = given_photograph(img), thread_count(threads)
    fov = given_or_detected(None, photo, threads)
    if mask is None:
        found = segment_with(bind("unet"), photo, fov, threads)
    else:
        vessels = as_mask(mask, shape=photo.shape)
        check_vessel_mask(vessels, fov.mask, "mask")
        found = with_mask(photo, fov, vessels, threads)
    measured = measure_if_sound(photo, found, pixel_size_um, threads)
    source: Literal["model", "given"] = "model" if mask is None else "given"
    if measured is None:
        return Eye(
            "rejected",
            found.quality.reason,
            found,
            NOT_FOUND,
            None,
            None,
            None,
            source,
            pixel_size_um,
        )
    landmarks = find_landmarks(load_for_task(LANDMARK_TASK, None)[0], photo, fov.mask, threads)
    classes = classify(load_for_task(ARTERY_TASK, None)[0], photo, found, measured.graph, threads)
    measured = with_anatomy(measured, fov.mask, classes, landmarks.disc, pixel_size_um)
    artery, vein = (None, None) if isinstance(classes, str) else (classes.artery, classes.vein)
    return Eye("ok", "", found, landmarks, artery, vein, measured, source, pixel_size_um)


def measure_if_sound(
    photo: Photograph, found: Segmentation, pixel_size_um: float | None, threads: int
) -> Measurements | None:
    """A picture that cannot be measured gets no numbers."""
    if found.quality.reason:
        return None
    return measure(
        found.mask, fov=found.fov, img=photo.pixels, pixel_size_um=pixel_size_um, threads=threads
    )


def describe(rating: Quality, flags: frozenset[str], shape: tuple[int, ...]) -> dict[str, Any]:
    return {
        "status": "rejected" if rating.reason else "ok",
        "reason": rating.reason,
        "flags": " ".join(sorted(flags)),
        "width_px": shape[1],
        "height_px": shape[0],
        **values_of(rating, QUALITY_COLUMNS),
    }
