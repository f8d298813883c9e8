"""Makes one photograph's row and files, from what `examine` or `enhance` gives."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from retina_filters.anatomy.disc import pixel_size_fault
from retina_filters.cohort.entry import (
    Entry,
    FileRecord,
    LayerRecord,
    hash_seen,
    is_origin,
    is_untouched,
    layers_in,
    source_of,
    store_results,
)
from retina_filters.cohort.layers import LAYERS
from retina_filters.cohort.layout import MEASURED
from retina_filters.cohort.merging import packed
from retina_filters.cohort.settling import settle
from retina_filters.cohort.subject import Subject
from retina_filters.cohort.table import EYE_COLUMNS, FOVEA_SOURCE, PIXEL_SIZE_REASON, SIDE_SOURCE
from retina_filters.eye.result import Eye
from retina_filters.files.content import digest, output_stamp
from retina_filters.files.names import ENHANCED, MASK, OVERLAY, PROBABILITY, SEGMENTS
from retina_filters.files.tables import encode_table
from retina_filters.files.write import encode_image
from retina_filters.filters.enhance import enhance
from retina_filters.measurement.columns import (
    PIXEL_SIZE,
    POLARITY,
    QUALITY_COLUMNS,
    SIDE,
    quality_values,
)
from retina_filters.measurement.traits import TRAITS_VERSION
from retina_filters.models.network import VESSEL_TASK
from retina_filters.photograph.quality import quality
from retina_filters.segmentation.methods import UNet
from retina_filters.vessels.graph import SEGMENT_TABLE, segment_rows


class Finished(NamedTuple):
    """A worker writes nothing, so that it can be killed at will. It sends this back."""

    entry: Entry
    outputs: dict[str, bytes]  # by suffix; an empty one is to be deleted
    measured: dict[str, bytes]  # the mask by its hash, if the folder should keep a copy
    edits: int = 0


def finish(subject: Subject) -> Finished:
    """Bring the subject's entry up to date, and make the files that have to change."""
    entry, job = subject.entry, subject.job
    result = _enhanced(subject) if job.command == "enhance" else _examined(subject)
    layers = layers_in(entry)
    for suffix in layers.keys() - result.outputs.keys():
        entry["files"][suffix]["accepted"] = hash_seen(entry, suffix)
    for suffix, data in list(result.outputs.items()):
        _enter_output(entry, suffix, data, result.outputs)
    if is_untouched(entry, PROBABILITY):
        entry["files"][PROBABILITY]["model"] = job.model_hashes[VESSEL_TASK]
    entry["state"], entry["reason"], entry["traits_version"] = "done", "", TRAITS_VERSION
    # `measure` keeps the copy of a mask that is no longer given, where `segment` would make one.
    is_copy = MASK in layers and is_origin(layers[MASK]) and source_of(layers[MASK]) == "given"
    is_narrow = is_copy and MASK not in entry["given"]
    entry["key"] = job.narrow_key(entry) if is_narrow else job.row_key(entry)
    return result


def _enter_output(entry: Entry, suffix: str, data: bytes, outputs: dict[str, bytes]) -> None:
    """Enter a new output, and drop it from `outputs` if the file that is there can stay."""
    file, new_hash = entry["files"].get(suffix), digest(data)
    if file and file["hash"] == new_hash:
        file["accepted"] = new_hash
        del outputs[suffix]
    elif file and not file["accepted"] and suffix not in LAYERS:  # we never wrote it
        del outputs[suffix]
    elif data:
        entry["files"][suffix] = FileRecord(stamp="", hash=new_hash, accepted=new_hash)
    else:
        del entry["files"][suffix]


def _enhanced(subject: Subject) -> Finished:
    picture, settings, threads = subject.picture, subject.job.settings, subject.threads
    rating = quality(picture.pixels, threads=threads)
    values = quality_values(rating, rating.flags, picture.pixels.shape)
    store_results(subject.entry, {}, values | _tagged_values(subject, None))
    plane = enhance(
        picture.pixels,
        preset=settings["preset"],
        bright_vessels=settings["bright_vessels"],
        threads=threads,
    )
    return Finished(subject.entry, {ENHANCED: encode_image(plane, ".png")}, {})


def _examined(subject: Subject) -> Finished:
    entry = subject.entry
    eye, mask, layers, outputs, edits = settle(subject)
    store_results(entry, layers, _row_values(subject, eye, layers) | _tagged_values(subject, eye))
    makers: dict[str, Callable[[], bytes | None]] = {
        OVERLAY: lambda: encode_image(eye._draw(None, subject.threads), ".jpg"),
        SEGMENTS: lambda: _segment_table(eye),
        PROBABILITY: lambda: _probability_map(subject),
    }
    # A file that an earlier run wrote is renewed too, as it must not go out of date.
    for suffix in makers.keys() & {*subject.job.outputs, *entry["files"]}:
        if (data := makers[suffix]()) is not None:
            outputs[suffix] = data
    measured = {}
    if subject.has_anatomy and not output_stamp(f"{subject.folder}/{MEASURED}/{mask.digest}"):
        measured[mask.digest] = packed(mask.pixels)
    return Finished(entry, outputs, measured, edits)


def _row_values(subject: Subject, eye: Eye, layers: dict[str, LayerRecord]) -> dict[str, Any]:
    values = eye.to_dict()
    values |= {f"{LAYERS[suffix].column}_source": source_of(layers[suffix]) for suffix in layers}
    if eye.landmarks.fovea:
        values[FOVEA_SOURCE.name] = "given" if "fovea" in subject.entry["stated"] else "model"
    if (origin := layers[MASK]["origin"]) and is_origin(layers[MASK]):
        values["flags"] = " ".join(sorted(eye.flags.union(origin.get("flags", []))))
    absent = [
        *(() if subject.has_anatomy else EYE_COLUMNS),
        *((*QUALITY_COLUMNS, POLARITY) if subject.is_mask_alone else ()),
    ]
    for column in absent:
        values.pop(column.name, None)
    return {name: value for name, value in values.items() if value is not None}


def _tagged_values(subject: Subject, eye: Eye | None) -> dict[str, Any]:
    """Return the side and the pixel size. The table puts those that the user states above them."""
    picture, values = subject.picture, dict[str, Any]()
    if side := subject.entry["stated"].get("side"):
        values = {SIDE.name: side, SIDE_SOURCE.name: "given"}
    elif picture.side:
        values = {SIDE.name: picture.side, SIDE_SOURCE.name: "dicom"}
    elif eye and eye.landmarks.side:
        values = {SIDE_SOURCE.name: "model"}
    if size := picture.pixel_size_um:
        fault = pixel_size_fault(size, eye.landmarks.disc_diameter_px if eye else None)
        values |= {PIXEL_SIZE_REASON.name: fault} if fault else {PIXEL_SIZE.name: size}
    return values


def _segment_table(eye: Eye) -> bytes:
    rows = segment_rows(eye.measurements.graph) if eye.measurements else []
    return encode_table(rows, SEGMENT_TABLE)


def _probability_map(subject: Subject) -> bytes | None:
    """Return None if the map in the folder is current, and no bytes if there can be none."""
    job, entry = subject.job, subject.entry
    made_by = entry["files"][PROBABILITY].get("model") if is_untouched(entry, PROBABILITY) else None
    if made_by == job.model_hashes[VESSEL_TASK]:
        return None
    if not isinstance(job.method, UNet):
        return b""
    probability = subject.examined({}).segmentation.probability
    assert probability is not None
    return encode_image(np.rint(probability * 65535).astype(np.uint16), ".png")
