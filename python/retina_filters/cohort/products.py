"""What each stage makes."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from retina_filters.anatomy.arteries import VesselClasses
from retina_filters.anatomy.class_picture import encode_class_picture, read_class_picture
from retina_filters.cohort.content import mask_digest
from retina_filters.cohort.entry import (
    EDITABLE,
    FOUND_SIDE,
    GIVEN,
    StageRecord,
    hash_seen,
    is_users,
)
from retina_filters.cohort.migration import VESSEL_PIXELS
from retina_filters.cohort.subject import NO_CLASSES_BECAUSE, Subject, given_vessels
from retina_filters.files.names import CLASSES, DISC, MASK
from retina_filters.files.tables import encode_table
from retina_filters.files.write import encode_image
from retina_filters.filters.enhance import enhance
from retina_filters.measurement.columns import (
    ANATOMY_COLUMNS,
    PIXEL_SIZE,
    SIDE,
    TRAIT_COLUMNS,
    landmark_values,
    polarity_value,
    values_of,
)
from retina_filters.measurement.drawing import Anatomy, draw_anatomy
from retina_filters.measurement.examine import describe
from retina_filters.measurement.graph import SEGMENT_TABLE, segment_rows
from retina_filters.photograph.drawing import preview
from retina_filters.photograph.quality import assess

# Without a photograph, these would describe the frame and not the eye.
NEED_THE_FIELD = (
    "density",
    "fractal_dimension",
    "fov_diameter_px",
    "artery_density",
    "vein_density",
)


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
    if given_vessels(subject.job, subject.entry) or subject.is_mask_alone:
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
    elif given_vessels(subject.job, entry):
        source = _edit_of_given(subject, origin)
    else:
        source = "edited" if origin else "given"
    return Product(pixels, {"mask_source": source})


def _is_as_made(subject: Subject, pixels: str) -> bool:
    origin = subject.entry["stages"].get("segmentation")
    if origin is None:  # perhaps ours, from a run whose journal line was lost
        can_tell = subject.job.method and MASK not in subject.entry["given"]
        return bool(can_tell) and np.array_equal(subject.mask, subject.predicted.mask)
    if not origin["output"] and origin["values"][VESSEL_PIXELS] == np.count_nonzero(subject.mask):
        origin["output"] = pixels
    return origin["output"] == pixels


def _edit_of_given(subject: Subject, origin: StageRecord | None) -> str:
    entry, given = subject.entry, given_vessels(subject.job, subject.entry)
    if origin and origin["inputs"] == [GIVEN, hash_seen(entry, GIVEN + given)]:
        return "edited"
    if np.array_equal(subject.mask, subject.given_mask):
        return "given"
    raise _two_of_yours(subject, entry["given"][given], MASK)


def _two_of_yours(subject: Subject, given: str, suffix: str) -> ValueError:
    return ValueError(
        f"it has two masks of yours, {given} and {subject.path_of(suffix)}; remove one"
    )


def rating(subject: Subject) -> Product:
    height, width = subject.photo.shape
    if subject.is_mask_alone:
        values = {"status": "ok", "flags": "no_photograph", "width_px": width, "height_px": height}
        return Product("ok", values)
    if subject.job.command == "enhance":
        rated, values = assess(subject.photo, subject.fov, None, subject.threads), {}
    else:
        rated, values = subject.found.quality, polarity_value(subject.found.bright_vessels)
    values |= describe(rated, rated.flags, (height, width))
    tags = {PIXEL_SIZE.name: subject.picture.pixel_size_um, SIDE.name: subject.picture.side}
    return Product(str(values["status"]), values | {name: tag for name, tag in tags.items() if tag})


def landmarks(subject: Subject) -> Product:
    values = landmark_values(subject.landmarks)
    return Product(values={FOUND_SIDE: values.pop(SIDE.name), **values})


def disc(subject: Subject) -> Product:
    given = subject.entry["given"].get(DISC)
    found = subject.read_disc(Path(given)) if given else subject.landmarks.disc
    subject.disc = np.zeros(subject.photo.shape, bool) if found is None else found
    return Product(file=encode_image(subject.disc, ".png"))


def classes(subject: Subject) -> Product:
    found: VesselClasses | str
    if given := subject.entry["given"].get(CLASSES):
        found, vessels = read_class_picture(Path(given), subject.photo.shape)
    else:
        found, vessels = subject.predicted_classes, subject.found.mask
    subject.classes = found
    values = {NO_CLASSES_BECAUSE: found} if isinstance(found, str) else {}
    picture = encode_class_picture(vessels, None if isinstance(found, str) else found)
    return Product(values=values, file=picture)


def measurements(subject: Subject) -> Product:
    values = values_of(subject.measurements, TRAIT_COLUMNS) if subject.measurements else {}
    if values and subject.job.has_anatomy(subject.entry):
        values |= values_of(subject.measurements, ANATOMY_COLUMNS)
        values |= {
            f"{EDITABLE[suffix]}_source": _source_of(subject, suffix) for suffix in (CLASSES, DISC)
        }
    if subject.is_mask_alone:
        values |= dict.fromkeys(values.keys() & NEED_THE_FIELD, math.nan)
    return Product(values=values)


def _source_of(subject: Subject, suffix: str) -> str:
    entry = subject.entry
    origin = entry["stages"].get(EDITABLE[suffix])
    if not is_users(entry, suffix):
        return "given" if origin and origin["inputs"][0] == GIVEN else "model"
    given = hash_seen(entry, GIVEN + suffix)
    if given == hash_seen(entry, suffix):
        return "given"
    if suffix in entry["given"] and not (origin and origin["inputs"] == [GIVEN, given]):
        raise _two_of_yours(subject, entry["given"][suffix], suffix)
    return "edited" if origin else "given"


def overlay(subject: Subject) -> Product:
    if subject.job.has_anatomy(subject.entry):
        located = subject.entry["stages"]["landmarks"]["values"]
        fovea = located["fovea_row"], located["fovea_column"]
        found = None if isinstance(subject.classes, str) else subject.classes
        anatomy = Anatomy(found, subject.disc, fovea if math.isfinite(fovea[0]) else None)
        picture = draw_anatomy(
            subject.photo, subject.mask, anatomy, subject.measurements, subject.threads
        )
    else:
        picture = preview(subject.photo, subject.mask, subject.threads)
    return Product(file=encode_image(picture, ".jpg"))


def probability(subject: Subject) -> Product:
    found = subject.predicted.probability
    assert found is not None  # the stage runs only with a network
    return Product(file=encode_image(np.rint(found * 65535).astype(np.uint16), ".png"))


def segments(subject: Subject) -> Product:
    found = subject.vessel_measurements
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
