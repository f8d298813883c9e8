"""Brings a result folder of format 1 or 2 to today's. No other module knows those formats.

Format 1 had one fused job, and no hashes of its outputs. Format 2 had a chain of stages, each with
a list of its inputs' hashes. An upgraded row keeps its values but has no key, so it is done again.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from retina_filters.base.parallel import map_ahead
from retina_filters.base.threads import core_count
from retina_filters.cohort.entry import (
    Entry,
    FileRecord,
    GivenFile,
    LayerRecord,
    Listing,
    Origin,
    layers_in,
    new_entry,
    store_results,
    values_in,
)
from retina_filters.cohort.journal import Journal
from retina_filters.cohort.layout import FOLDER_SUFFIXES, JOURNAL, RECORD, TABLE
from retina_filters.cohort.listing import stated_side
from retina_filters.cohort.record import FOLDER_FORMAT, Record, model_hashes
from retina_filters.files.content import output_digest, output_stamp, pixel_digest, stamp
from retina_filters.files.masks import read_mask
from retina_filters.files.names import (
    CLASSES,
    DISC,
    ENHANCED,
    MASK,
    OVERLAY,
    PROBABILITY,
    SET_ASIDE,
)
from retina_filters.models.network import VESSEL_TASK

Line: TypeAlias = dict[str, Any]
KeepCopy: TypeAlias = Callable[[str], Path]

UNKNOWN = "unknown"  # in place of a hash that the format did not keep
OLD_KEYS = ("listed_as", "columns", "pixel_size_um", "stages", "written")
STAGE_OF_LAYER = {MASK: "segmentation", CLASSES: "av", DISC: "disc"}
NO_COLUMNS = ("vessel_pixels", "no_classes_because", "found_side")


def upgrade(folder: Path, record: Record, journal: Journal) -> Callable[[KeepCopy], str] | None:
    """Upgrade the record and the journal in memory, which is all that a report needs.

    Return the step that a run must take before it writes, or None if the format is today's.
    """
    version = record["format_version"]
    if version == FOLDER_FORMAT:
        return None
    lines: dict[str, Any] = journal.entries
    if version == 1:
        record.update({"traits_version": 1, "table": "", "anatomy_models": {}})
        lines = {name: _as_format_2(line, record["settings"]) for name, line in lines.items()}
    record.update({"format_version": FOLDER_FORMAT, "journal": ""})
    journal.entries = {name: _entry_of(line) for name, line in lines.items()}
    begun = list(filter(_announces_outputs, journal.other_lines))
    journal.other_lines = [line for line in journal.other_lines if not _announces_outputs(line)]
    journal.has_changed = True

    def finish(keep_copy: KeepCopy) -> str:
        for name in (TABLE, JOURNAL, RECORD):  # its numbers may have been published
            if output_stamp(f"{folder}/{name}"):
                keep_copy(name)
        for line in begun:
            _remove_unentered(folder, line, lines.get(line["name"]))

        def secure(name: str) -> None:
            _secure_unproven(folder, lines[name], journal.entries[name], keep_copy)

        list(map_ahead(secure, lines, core_count(None), 64))
        return (
            f"Upgraded the folder from format {version}. Its old table, and any picture that "
            f"cannot be proved unedited, have copies in {folder / SET_ASIDE}"
        )

    return finish


def _as_format_2(line: Line, settings: Line) -> Line:
    """Spell a line of format 1 as release 0.3.0 did when it upgraded one."""
    values, reason = dict(line.get("values") or {}), line.get("reason", "")
    stages: Line = {}
    if not reason:
        values |= {"status": "ok", "reason": ""}
        stages["measurements"] = {"version": 1, "inputs": [], "values": values}
    if not reason and settings["command"] == "segment":
        values["mask_source"] = "model"
        area = values["length_density_per_px"] and (
            values["density"] * values["length_px"] / values["length_density_per_px"]
        )
        stages["segmentation"] = {
            "inputs": ["", None, model_hashes(settings, {})[VESSEL_TASK]],
            "output": "",
            "values": {"vessel_pixels": round(area) if math.isfinite(area) else None},
        }
    return {"columns": {}, "pixel_size_um": None, **line} | {
        "sha256": values.pop("sha256", ""),
        "listed_as": "",
        "given": {},
        "state": "failed" if reason else "done",
        "reason": reason,
        "stages": stages,
        "files": {},
        "written": {OVERLAY if settings["command"] == "segment" else ENHANCED: ""},
    }


def _entry_of(line: Line) -> Entry:
    entry, stages = new_entry(line["name"], line["source"]), line["stages"]
    entry["stamp"], entry["sha256"] = _stamp(line["stamp"]), line["sha256"]
    entry["state"] = "pending" if line["state"] == "new" else line["state"]
    entry["reason"] = line["reason"]
    entry["traits_version"] = stages.get("measurements", {}).get("version", 1)
    if line["listed_as"] or line["columns"]:
        entry["listing"] = Listing(
            manifest="", listed_as=line["listed_as"], columns=line["columns"], is_excluded=False
        )
    if line["pixel_size_um"]:
        entry["stated"]["pixel_size_um"] = line["pixel_size_um"]
    if side := stated_side(line["columns"]):
        entry["stated"]["side"] = side
    for suffix, path in line["given"].items():
        seen = line["files"].get("given" + suffix, {"stamp": [], "hash": ""})
        entry["given"][suffix] = GivenFile(
            path=path, stamp=_stamp(seen["stamp"]), hash=seen["hash"]
        )
    for suffix in line["files"].keys() & FOLDER_SUFFIXES:
        seen, written = line["files"][suffix], line["written"].get(suffix, "")
        entry["files"][suffix] = FileRecord(
            stamp=_stamp(seen["stamp"]), hash=seen["hash"], accepted=written
        )
    if PROBABILITY in entry["files"] and "probability" in stages:
        entry["files"][PROBABILITY]["model"] = stages["probability"]["inputs"][-1]
    store_results(entry, _layers_of(stages, entry), _values_of(stages))
    unknown = {key: value for key, value in line.items() if key not in OLD_KEYS}
    return unknown | entry  # type: ignore[return-value]


def _stamp(numbers: list[int]) -> str:
    return stamp(*numbers) if numbers else ""


def _values_of(stages: Line) -> Line:
    values: Line = {}
    for stage in stages.values():
        values |= stage["values"]
    if math.isfinite(values.get("fovea_row", math.nan)):
        values["fovea_source"] = "model"
    if values.get("mask_source") == "model" and "quality" in stages:
        doubts = (stages[name]["values"].get("flags", "") for name in ("quality", "segmentation"))
        values["flags"] = " ".join(sorted(" ".join(doubts).split()))
    if "side" in values:
        values["side_source"] = "dicom"
    elif values.get("found_side"):
        values |= {"side": values["found_side"], "side_source": "model"}
    return {name: value for name, value in values.items() if name not in NO_COLUMNS}


def _layers_of(stages: Line, entry: Entry) -> dict[str, LayerRecord]:
    layers = {}
    for suffix, name in STAGE_OF_LAYER.items():
        if not (stage := stages.get(name)):
            if suffix in entry["files"] and stages:  # it lay there before we wrote any
                layers[suffix] = LayerRecord(pixels=UNKNOWN, origin=None)
            continue
        first, last = stage["inputs"][0], stage["inputs"][-1]
        is_given = first == "given"
        origin = Origin(
            pixels=(suffix == MASK and stage["output"]) or UNKNOWN,
            source="given" if is_given else "model",
            model="" if is_given else last,
            given=last if is_given else "",
        )
        if flags := stage["values"].get("flags"):
            origin["flags"] = flags.split()
        layers[suffix] = LayerRecord(pixels=origin["pixels"], origin=origin)
        if suffix == CLASSES and not is_given:
            _, _, layers[suffix]["vessels"], *_ = stage["inputs"]
    if (in_use := stages.get("mask", {})).get("inputs") and MASK in entry["files"]:
        layer = layers[MASK]
        layer["pixels"], entry["files"][MASK]["accepted"] = in_use["output"], in_use["inputs"][0]
    return layers


def _announces_outputs(line: Any) -> bool:
    return isinstance(line, dict) and line.keys() == {"name", "writing"}


def _remove_unentered(folder: Path, begun: Line, line: Line | None) -> None:
    """Delete the outputs that a run put in place, if it died before it could enter them."""
    for suffix in begun["writing"].keys() & FOLDER_SUFFIXES:
        path, written = folder / (begun["name"] + suffix), begun["writing"][suffix]
        if line and line["written"].get(suffix) != written == output_digest(str(path)):
            path.unlink()


def _secure_unproven(folder: Path, line: Line, entry: Entry, keep_copy: KeepCopy) -> None:
    """Keep a copy of each output that dates from format 1, and then take it for what it seems."""
    unproven = [suffix for suffix, written in line["written"].items() if not written]
    if unproven and entry["state"] == "failed":  # it could still have an earlier photograph's
        unproven = list(FOLDER_SUFFIXES)
    made = line["stages"].get("segmentation", {"inputs": []})
    unproven += [MASK] if None in made["inputs"] and MASK not in unproven else []
    for suffix in unproven:
        path = folder / (entry["name"] + suffix)
        if not (seen := output_digest(str(path))):
            continue
        keep_copy(entry["name"] + suffix)
        if not entry["values"]:
            path.unlink()
        elif suffix != MASK or (not made["output"] and _has_its_area(path, made, entry)):
            entry["files"][suffix] = FileRecord(stamp="", hash=seen, accepted=seen)


def _has_its_area(path: Path, made: Line, entry: Entry) -> bool:
    """Most edits change a mask's area. One that has its area is entered as the model's."""
    with suppress(ValueError):
        mask, layers = read_mask(path), layers_in(entry)
        layer = layers[MASK]
        if layer["origin"] and mask.sum() == made["values"]["vessel_pixels"]:
            layer["pixels"] = layer["origin"]["pixels"] = pixel_digest(mask)
            store_results(entry, layers, values_in(entry))
            return True
    return False
