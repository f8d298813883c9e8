"""What each stage makes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from retina_filters.cohort.content import mask_digest
from retina_filters.cohort.entry import GIVEN, StageRecord, hash_seen, is_users
from retina_filters.cohort.migration import VESSEL_PIXELS
from retina_filters.cohort.subject import Subject
from retina_filters.files.names import MASK
from retina_filters.files.tables import encode_table
from retina_filters.files.write import encode_image
from retina_filters.filters.enhance import enhance
from retina_filters.measurement.columns import PIXEL_SIZE, SIDE, TRAIT_COLUMNS, values_of
from retina_filters.measurement.examine import describe
from retina_filters.measurement.graph import SEGMENT_TABLE, segment_rows
from retina_filters.photograph.drawing import preview
from retina_filters.photograph.quality import assess

# Without a photograph, these would describe the frame and not the eye.
NEED_THE_FIELD = ("density", "fractal_dimension", "fov_diameter_px")


class Product(NamedTuple):
    """`output` is the hash that later stages depend on, and `values` go to the table."""

    output: str = ""
    values: Mapping[str, Any] = {}
    file: bytes = b""


def field_of_view(subject: Subject) -> Product:
    return Product(mask_digest(subject.fov.mask))


def segmentation(subject: Subject) -> Product:
    """The model's mask, or a copy of the given one."""
    values = {}
    if subject.entry["given_mask"] or subject.is_mask_alone:
        subject.mask = subject.given_mask
    else:
        found = subject.predicted
        subject.mask = found.mask
        values = {"flags": " ".join(sorted(found.flags - found.quality.flags))}
    return Product(mask_digest(subject.mask), values, encode_image(subject.mask, ".png"))


def mask_in_use(subject: Subject) -> Product:
    """Tells whose mask lies in the folder. One that was only saved again is still ours."""
    entry, pixels = subject.entry, mask_digest(subject.mask)
    if is_users(entry, MASK) and _is_as_made(subject, pixels):
        entry["written"][MASK] = hash_seen(entry, MASK)
    origin = entry["stages"].get("segmentation")
    if not is_users(entry, MASK):
        source = "given" if origin and origin["inputs"][0] == GIVEN else "model"
    elif entry["given_mask"]:
        source = _edit_of_given(subject, origin)
    else:
        source = "edited" if origin else "given"
    return Product(pixels, {"mask_source": source})


def _is_as_made(subject: Subject, pixels: str) -> bool:
    origin = subject.entry["stages"].get("segmentation")
    if origin is None:  # perhaps ours, from a run whose journal line was lost
        can_tell = subject.job.method and not subject.entry["given_mask"]
        return bool(can_tell) and np.array_equal(subject.mask, subject.predicted.mask)
    if not origin["output"] and origin["values"][VESSEL_PIXELS] == np.count_nonzero(subject.mask):
        origin["output"] = pixels
    return origin["output"] == pixels


def _edit_of_given(subject: Subject, origin: StageRecord | None) -> str:
    entry = subject.entry
    if origin and origin["inputs"] == [GIVEN, hash_seen(entry, GIVEN)]:
        return "edited"
    if np.array_equal(subject.mask, subject.given_mask):
        return "given"
    raise ValueError(
        f"it has two masks of yours, {entry['given_mask']} and "
        f"{subject.folder / entry['name']}{MASK}; remove one"
    )


def rating(subject: Subject) -> Product:
    height, width = subject.photo.shape
    if subject.is_mask_alone:
        values = {"status": "ok", "flags": "no_photograph", "width_px": width, "height_px": height}
        return Product("ok", values)
    if subject.job.command == "enhance":
        rated = assess(subject.photo, subject.fov, None, subject.threads)
    else:
        rated = subject.found.quality
    values = describe(rated, rated.flags, (height, width))
    tags = {PIXEL_SIZE.name: subject.picture.pixel_size_um, SIDE.name: subject.picture.side}
    return Product(str(values["status"]), values | {name: tag for name, tag in tags.items() if tag})


def measurements(subject: Subject) -> Product:
    values = values_of(subject.measurements, TRAIT_COLUMNS) if subject.measurements else {}
    if subject.is_mask_alone:
        values |= dict.fromkeys(values.keys() & NEED_THE_FIELD, math.nan)
    return Product(values=values)


def overlay(subject: Subject) -> Product:
    return Product(file=encode_image(preview(subject.photo, subject.mask, subject.threads), ".jpg"))


def probability(subject: Subject) -> Product:
    found = subject.predicted.probability
    assert found is not None  # the stage runs only with a network
    return Product(file=encode_image(np.rint(found * 65535).astype(np.uint16), ".png"))


def segments(subject: Subject) -> Product:
    found = subject.measurements
    return Product(file=encode_table(segment_rows(found.graph) if found else [], SEGMENT_TABLE))


def enhanced(subject: Subject) -> Product:
    settings = subject.job.settings
    plane = enhance(
        subject.picture.pixels,
        fov=subject.fov,
        preset=settings["preset"],
        bright_vessels=settings["bright_vessels"],
        threads=subject.threads,
    )
    return Product(file=encode_image(plane, ".png"))
