"""One photograph in a worker. Each step is done when a stage first needs it, and only once."""

import functools
import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from retina_filters.anatomy.arteries import VesselClasses, classify
from retina_filters.anatomy.class_picture import read_class_picture
from retina_filters.anatomy.disc import check_disc
from retina_filters.anatomy.landmarks import NOT_FOUND, Landmarks, find_landmarks
from retina_filters.base.arrays import Mask
from retina_filters.base.image_rule import Photograph, as_photograph, check_vessel_mask
from retina_filters.cohort.content import stamp_of
from retina_filters.cohort.entry import GIVEN, Entry, is_users
from retina_filters.cohort.job import Job
from retina_filters.files.formats.picture import Picture
from retina_filters.files.masks import read_mask, read_same_size, read_vessel_mask
from retina_filters.files.names import CLASSES, DISC, MASK
from retina_filters.files.read import file_content, read_picture
from retina_filters.measurement.examine import measure_if_sound
from retina_filters.measurement.traits import Measurements, measure, with_anatomy
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.photograph.fov import FieldOfView, given_or_detected
from retina_filters.segmentation.segment import Segmentation, segment_with, with_mask

NO_CLASSES_BECAUSE = "no_classes_because"
MAX_MASK_LEVELS = 100  # a JPEG has some greys along its edges


class UnreachableError(OSError):
    """The photograph cannot be opened, which says nothing about its content."""


def given_vessels(job: Job, entry: Entry) -> str:
    """The suffix of the user's picture that has the vessels, or "". `measure` can take either."""
    if MASK in entry["given"]:
        return MASK
    origin = entry["stages"].get("segmentation")
    has_models_mask = origin is not None and origin["inputs"][0] != GIVEN
    return CLASSES if CLASSES in entry["given"] and not (job.method or has_models_mask) else ""


@dataclass
class Subject:
    job: Job
    entry: Entry
    folder: Path
    threads: int
    outputs: dict[str, bytes] = field(default_factory=dict)  # by suffix, for the parent to write

    @functools.cached_property
    def picture(self) -> Picture:
        source = self.entry["source"]
        try:
            if not (stamp := stamp_of(source)):
                raise OSError(
                    "it does not exist" if not os.path.exists(source) else "it is no regular file"
                )
            content = file_content(source)
        except OSError as error:
            raise UnreachableError(f"cannot open {source}: {error.strerror or error}") from error
        sha256, picture = hashlib.sha256(content).hexdigest(), read_picture(source, content)
        if stamp_of(source) != stamp or self.entry["sha256"] not in ("", sha256):
            raise ValueError(f"{source} changed during the run")
        self.entry["sha256"] = sha256
        return picture

    @functools.cached_property
    def photo(self) -> Photograph:
        return as_photograph(self.picture.pixels)

    @functools.cached_property
    def is_mask_alone(self) -> bool:
        """`measure` was given a mask with no photograph, so its field of view is not known."""
        if self.job.method or self.job.command == "enhance" or given_vessels(self.job, self.entry):
            return False
        if (
            len(np.unique(self.picture.pixels[::16, ::16])) > MAX_MASK_LEVELS
        ):  # spares a second decoding
            return False
        try:
            return bool(read_vessel_mask(self.entry["source"]).any())
        except ValueError:
            return False

    @functools.cached_property
    def fov(self) -> FieldOfView:
        whole_frame = np.ones(self.photo.shape, bool) if self.is_mask_alone else None
        return given_or_detected(whole_frame, self.photo, self.threads)

    @functools.cached_property
    def predicted(self) -> Segmentation:
        return segment_with(self.job.segmenter(), self.photo, self.fov, self.threads)

    @functools.cached_property
    def given_mask(self) -> Mask:
        return self._read_mask(
            Path(self.entry["given"].get(given_vessels(self.job, self.entry), self.entry["source"]))
        )

    @functools.cached_property
    def mask(self) -> Mask:
        """The one in the folder. A stage that makes a new one sets this."""
        return self._read_mask(self.path_of(MASK))

    @functools.cached_property
    def found(self) -> Segmentation:
        """The folder's mask with its rating, which does not depend on who made the mask."""
        predicted: Segmentation | None = vars(self).get("predicted")
        if predicted and predicted.mask is self.mask:
            return predicted
        return with_mask(self.photo, self.fov, self.mask, self.threads)

    @functools.cached_property
    def vessel_measurements(self) -> Measurements | None:
        if self.is_mask_alone:
            return measure(self.mask, fov=None, threads=self.threads)
        return measure_if_sound(self.photo, self.found, None, self.threads)

    @functools.cached_property
    def landmarks(self) -> Landmarks:
        if self.is_mask_alone or self.found.quality.reason:
            return NOT_FOUND
        return find_landmarks(
            self.job.anatomy[LANDMARK_TASK].load(), self.photo, self.fov.mask, self.threads
        )

    @functools.cached_property
    def predicted_classes(self) -> VesselClasses | str:
        if self.is_mask_alone or self.vessel_measurements is None:
            return "it has no photograph that can be measured"
        model = self.job.anatomy[ARTERY_TASK].load()
        return classify(model, self.photo, self.found, self.vessel_measurements.graph, self.threads)

    @functools.cached_property
    def disc(self) -> Mask:
        """The one in the folder, which is blank if none is in view. A stage may set this."""
        return self.read_disc(self.path_of(DISC))

    @functools.cached_property
    def classes(self) -> VesselClasses | str:
        """Those in the folder, or why there are none. A stage may set this."""
        classes, _ = read_class_picture(_existing(self.path_of(CLASSES)), self.photo.shape)
        if is_users(self.entry, CLASSES):  # vessels may have been erased from the mask since
            return VesselClasses(classes.artery & self.mask, classes.vein & self.mask)
        return self.entry["stages"]["av"]["values"].get(NO_CLASSES_BECAUSE) or classes

    @functools.cached_property
    def measurements(self) -> Measurements | None:
        measured = self.vessel_measurements
        if measured is None or not self.job.has_anatomy(self.entry):
            return measured
        return with_anatomy(measured, self.fov.mask, self.classes, self.disc, None)

    def path_of(self, suffix: str) -> Path:
        return self.folder / (self.entry["name"] + suffix)

    def read_disc(self, path: Path) -> Mask:
        disc = read_same_size(read_mask, _existing(path), self.photo.shape)
        check_disc(disc, self.fov.mask, str(path))
        return disc

    def _read_mask(self, path: Path) -> Mask:
        mask = read_same_size(read_vessel_mask, _existing(path), self.photo.shape)
        check_vessel_mask(mask, self.fov.mask, str(path))
        return mask


def _existing(path: Path) -> Path:
    if not stamp_of(str(path)):  # nor is a pipe opened
        raise ValueError(f"{path} does not exist")
    return path
