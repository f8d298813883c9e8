"""The work on one photograph. A job is plain data, so any process or machine can run it."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

from retina_filters.base.arrays import Array
from retina_filters.base.column import columns_of
from retina_filters.base.image_rule import as_photograph
from retina_filters.cohort.inputs import Input
from retina_filters.files.names import ENHANCED, MASK, OVERLAY
from retina_filters.files.read import read_image
from retina_filters.files.write import write_image
from retina_filters.filters.enhance import enhance
from retina_filters.measurement.traits import Measurements, measure
from retina_filters.photograph.drawing import preview
from retina_filters.photograph.fov import detect_fov
from retina_filters.photograph.quality import Quality, quality
from retina_filters.segmentation.methods import Method
from retina_filters.segmentation.segment import segment_with
from retina_filters.segmentation.segmenter import bind

Values: TypeAlias = dict[str, Any]
QUALITY = ("sharpness", "exposure", "visible_field")
METRIC_TRAITS = tuple(
    one.name for one in columns_of(Measurements) if one.unit.endswith(("µm", "mm"))
)
MEASURES = tuple(one.name for one in columns_of(Measurements) if one.name not in METRIC_TRAITS)
DESCRIPTION = ("flags", "width_px", "height_px", *QUALITY)


@dataclass(frozen=True)
class EnhanceJob:
    preset: str | None
    bright_vessels: bool

    columns = DESCRIPTION
    suffixes = (ENHANCED,)

    def settings(self) -> Values:
        return {"command": "enhance"} | asdict(self)

    def process(self, photograph: Input, folder: Path, threads: int) -> Values:
        img = read_image(photograph.path)
        fov = detect_fov(img, threads=threads)
        write_image(
            photograph.output(folder, ENHANCED),
            enhance(img, fov=fov, threads=threads, **asdict(self)),
        )
        rating = quality(img, fov=fov, threads=threads)
        return _describe(img, rating, rating.flags)


@dataclass(frozen=True)
class SegmentJob:
    method: Method
    model: Path | None
    model_sha256: str | None
    overlays: bool

    columns = DESCRIPTION + MEASURES

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (MASK, OVERLAY) if self.overlays else (MASK,)

    def settings(self) -> Values:
        named = {"command": "segment", "method": type(self.method).__name__}
        return named | asdict(self.method) | {"model_sha256": self.model_sha256}

    def process(self, photograph: Input, folder: Path, threads: int) -> Values:
        segmenter = bind(self.method, self.model)
        if segmenter.model_sha256 != self.model_sha256:
            name = self.model or "the shipped file"
            raise ValueError(f"{name} is not the model that this run began with")
        img = read_image(photograph.path)
        found = segment_with(
            segmenter, as_photograph(img), detect_fov(img, threads=threads), threads
        )
        measured = measure(found.mask, fov=found.fov)
        overlay = photograph.output(folder, OVERLAY)
        if self.overlays or overlay.exists():  # an old one must not outlive its mask
            write_image(overlay, preview(as_photograph(img), found.mask, threads))
        write_image(photograph.output(folder, MASK), found.mask)
        return _describe(img, found.quality, found.flags) | {
            name: getattr(measured, name) for name in MEASURES
        }


Job: TypeAlias = EnhanceJob | SegmentJob


def run_job(job: Job, photograph: Input, folder: Path, threads: int) -> Values:
    """The row's values, and the hash of the file that they describe."""
    return {"sha256": sha256_of(photograph.path)} | job.process(photograph, folder, threads)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _describe(img: Array, rating: Quality, flags: frozenset[str]) -> Values:
    described = {
        "flags": " ".join(sorted(flags)),
        "width_px": img.shape[1],
        "height_px": img.shape[0],
    }
    return described | {name: getattr(rating, name) for name in QUALITY}
