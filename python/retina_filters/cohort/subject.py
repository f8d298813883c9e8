"""One photograph in a worker: its pixels, and what `examine` makes of them with any layers."""

import functools
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from retina_filters.base.arrays import Mask
from retina_filters.cohort.entry import Entry, layers_in
from retina_filters.cohort.job import Job
from retina_filters.cohort.layers import ANATOMY_LAYERS, LAYERS, Layer, Plane
from retina_filters.eye.examine import examine
from retina_filters.eye.mask_alone import examine_mask
from retina_filters.eye.result import Eye
from retina_filters.files.content import pixel_digest, stamp_of, why_unreachable
from retina_filters.files.formats.picture import Picture
from retina_filters.files.masks import read_vessel_mask
from retina_filters.files.names import CLASSES, MASK
from retina_filters.files.read import file_content, read_picture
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
        self._eyes: dict[frozenset[tuple[str, str]], Eye] = {}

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

    def read(self, layer: Layer, path: Path, *, was_ours: bool = False) -> Plane:
        return layer.read(path, self.picture, self.fov, was_ours=was_ours)

    def examined(self, planes: Mapping[str, Plane]) -> Eye:
        """Examine the photograph with these layers, and the models for the others. Only once."""
        key = frozenset((suffix, plane.digest) for suffix, plane in planes.items())
        if key not in self._eyes:
            eye = self._eyes[key] = self._examine(planes)
            if not planes:  # giving it its own mask would change nothing
                self._eyes[frozenset([(MASK, pixel_digest(eye.segmentation.mask))])] = eye
        return self._eyes[key]

    def _examine(self, planes: Mapping[str, Plane]) -> Eye:
        job, stated = self.job, self.entry["stated"]
        options: dict[str, Any] = {"threads": self.threads}
        for suffix, plane in planes.items():
            options |= LAYERS[suffix].arguments(plane.pixels)
        if self.is_mask_alone:
            return examine_mask(**options)
        if MASK not in planes:
            options |= {"method": job.method, "model": job.vessel_model()}
        if self.has_anatomy:
            options["fovea"] = stated.get("fovea")
            for layer in (LAYERS[suffix] for suffix in ANATOMY_LAYERS):
                options[layer.model_argument] = job.anatomy[layer.task].load()
        side = stated.get("side", self.picture.side)
        return examine(self.picture.pixels, side=side, vessels_only=not self.has_anatomy, **options)
