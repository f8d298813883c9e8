"""One photograph in a worker: its pixels, and what `examine` makes of them with any layers."""

import functools
import hashlib
from pathlib import Path

import numpy as np

from retina_filters.anatomy.arteries import ARTERY, UNDECIDED, VEIN
from retina_filters.base.arrays import Mask
from retina_filters.cohort.content import pixel_digest, stamp_of, why_unreachable
from retina_filters.cohort.entry import Entry, layers_in
from retina_filters.cohort.job import Job
from retina_filters.cohort.layers import Plane
from retina_filters.eye.examine import examine
from retina_filters.eye.mask_alone import examine_mask
from retina_filters.eye.result import Eye
from retina_filters.files.formats.picture import Picture
from retina_filters.files.masks import read_vessel_mask
from retina_filters.files.names import CLASSES, MASK
from retina_filters.files.read import file_content, read_picture
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.photograph.fov import detect_fov

MAX_MASK_LEVELS = 100  # a JPEG has some greys along its edges


class UnreachableError(OSError):
    """The photograph cannot be opened, which says nothing about its content."""


def read_photograph(source: str) -> tuple[Picture, str]:
    """Return a file's picture, and the SHA-256 of the very bytes that it came from."""
    if not (stamp := stamp_of(source)):
        raise UnreachableError(why_unreachable(source))
    try:
        content = file_content(source)
    except OSError as error:
        raise UnreachableError(f"cannot open {source}: {error.strerror or error}") from error
    if stamp_of(source) != stamp:
        raise OSError(f"{source} changed during the run")
    return read_picture(source, content), hashlib.sha256(content).hexdigest()


class Subject:
    def __init__(self, job: Job, entry: Entry, folder: Path, threads: int) -> None:
        self.job, self.entry, self.folder, self.threads = job, entry, folder, threads
        self.picture, sha256 = read_photograph(entry["source"])
        if entry["sha256"] not in ("", sha256):
            raise OSError(f"{entry['source']} changed during the run")
        entry["sha256"], entry["pixels"] = sha256, pixel_digest(self.picture.pixels)
        self.layers = layers_in(entry)  # as the last run left them
        self.has_anatomy = job.has_anatomy(entry)
        self._eyes: dict[tuple[str | None, ...], Eye] = {}

    def path_of(self, suffix: str) -> Path:
        return self.folder / (self.entry["name"] + suffix)

    @functools.cached_property
    def is_mask_alone(self) -> bool:
        """Return True if `measure` was given a mask in place of a photograph."""
        if self.job.command != "measure" or self.entry["given"].keys() & {MASK, CLASSES}:
            return False
        if len(np.unique(self.picture.pixels[::16, ::16])) > MAX_MASK_LEVELS:
            return False  # which spares a second decoding
        try:
            return bool(read_vessel_mask(self.entry["source"]).any())
        except ValueError:
            return False

    @functools.cached_property
    def fov(self) -> Mask:
        """The region against which a picture of the user's is checked."""
        if self.is_mask_alone:
            return np.ones(self.picture.pixels.shape[:2], bool)
        return detect_fov(self.picture.pixels, threads=self.threads).mask

    def examined(
        self, mask: Plane | None, classes: Plane | None = None, disc: Plane | None = None
    ) -> Eye:
        """Examine the photograph with these layers, and the models for the others. Only once."""
        key = tuple(plane.digest if plane else None for plane in (mask, classes, disc))
        if key not in self._eyes:
            eye = self._eyes[key] = self._examine(mask, classes, disc)
            if mask is None and classes is None:  # giving it its own mask would change nothing
                self._eyes[pixel_digest(eye.segmentation.mask), *key[1:]] = eye
        return self._eyes[key]

    def _examine(self, mask: Plane | None, classes: Plane | None, disc: Plane | None) -> Eye:
        artery = vein = None
        if classes:  # a pixel that is in both is a vessel with no class
            is_undecided = classes.pixels == UNDECIDED
            artery, vein = ((classes.pixels == label) | is_undecided for label in (ARTERY, VEIN))
        disc_mask = disc.pixels if disc else None
        if self.is_mask_alone:
            assert mask is not None
            return examine_mask(
                mask.pixels, artery=artery, vein=vein, disc=disc_mask, threads=self.threads
            )
        job, stated, has_anatomy = self.job, self.entry["stated"], self.has_anatomy
        return examine(
            self.picture.pixels,
            mask=mask.pixels if mask else None,
            artery=artery,
            vein=vein,
            disc=disc_mask,
            fovea=stated.get("fovea") if has_anatomy else None,
            side=stated.get("side", self.picture.side),
            method=job.method or "unet",
            model=None if mask else job.vessel_model(),
            artery_model=job.anatomy[ARTERY_TASK].load() if has_anatomy else None,
            landmark_model=job.anatomy[LANDMARK_TASK].load() if has_anatomy else None,
            vessels_only=not has_anatomy,
            threads=self.threads,
        )
