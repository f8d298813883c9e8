"""Reads the journal lines of format 1, which had one fused job and no hashes of its outputs."""

from collections.abc import Mapping
from typing import Any, cast

from retina_filters.cohort.content import DIGEST_LENGTH
from retina_filters.cohort.entry import UNHASHED, Entry, StageRecord, new_entry
from retina_filters.cohort.record import settings_digest
from retina_filters.files.names import ENHANCED, OVERLAY

VESSEL_PIXELS = "vessel_pixels"
FORMAT_1_KEYS = ("name", "source", "stamp", "reason", "values", "columns", "pixel_size_um")
FORMAT_1_DESCRIPTION = ("flags", "width_px", "height_px", "sharpness", "exposure", "visible_field")


def entry_from_format_1(line: dict[str, Any], settings: Mapping[str, Any]) -> Entry:
    """The mask stands. The other stages keep their values, but have no inputs, and so run again."""
    entry = new_entry(line["name"], line["source"])
    entry["columns"], entry["pixel_size_um"] = line.get("columns", {}), line.get("pixel_size_um")
    entry["reason"] = line.get("reason", "")
    entry["state"] = "failed" if entry["reason"] else "done"
    if not entry["reason"]:
        traits = dict(line["values"])
        entry["sha256"] = traits.pop("sha256")
        entry["stamp"] = line[
            "stamp"
        ]  # never equal to a stamp of today, so the file is hashed once
        described = {name: traits.pop(name) for name in FORMAT_1_DESCRIPTION}
        stages = entry["stages"]
        stages["quality"] = _unverified(described | {"status": "ok", "reason": ""})
        if settings["command"] == "segment":
            inputs = [entry["sha256"][:DIGEST_LENGTH], None, settings_digest(settings)]
            count = {VESSEL_PIXELS: _vessel_pixels(traits)}
            stages["segmentation"] = StageRecord(version=1, inputs=inputs, output="", values=count)
            stages["mask"] = _unverified({"mask_source": "model"})
            stages["measurements"] = _unverified(traits)
        entry["written"] = {OVERLAY if settings["command"] == "segment" else ENHANCED: UNHASHED}
    unknown = {key: value for key, value in line.items() if key not in FORMAT_1_KEYS}
    return cast(Entry, unknown | entry)


def _unverified(values: dict[str, Any]) -> StageRecord:
    return StageRecord(version=1, inputs=[], output="", values=values)


def _vessel_pixels(traits: Mapping[str, float]) -> int | None:
    """The stored density times the field's area. An edit of the mask changes it."""
    if not traits["length_density_per_px"]:
        return None if traits["density"] else 0
    return round(traits["density"] * traits["length_px"] / traits["length_density_per_px"])
