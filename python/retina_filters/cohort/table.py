"""results.csv: each entry as a row. It follows from the journal alone."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

from retina_filters.base.column import Column
from retina_filters.cohort.content import DIGEST_LENGTH
from retina_filters.cohort.entry import FOUND_SIDE, Entry
from retina_filters.cohort.record import Record, settings_digest
from retina_filters.files.manifest import cell_under
from retina_filters.measurement.columns import (
    ANATOMY_COLUMNS,
    FOVEA_COLUMNS,
    MASK_COLUMNS,
    METRIC_ANATOMY_COLUMNS,
    METRIC_COLUMNS,
    PIXEL_SIZE,
    QUALITY_COLUMNS,
    SIDE,
    SIZE_COLUMNS,
    STATUS_COLUMNS,
    TRAIT_COLUMNS,
)
from retina_filters.measurement.traits import in_metric_units

Row: TypeAlias = dict[str, Any]

FILE = Column(
    "file", "", "The photograph, as its manifest spells it; else its path below the inputs"
)
PROVENANCE_COLUMNS = (
    Column("output", "", "The path of its outputs in the folder, less their suffix"),
    Column("sha256", "", "The hash of the photograph's file"),
)
ENHANCE_COLUMNS = (FILE, *STATUS_COLUMNS, *SIZE_COLUMNS, *QUALITY_COLUMNS)
VESSEL_COLUMNS = (*ENHANCE_COLUMNS, *MASK_COLUMNS, *TRAIT_COLUMNS)
SIDE_SOURCE = Column(
    "side_source", "", "`given` in the manifest, from the `dicom` tags, or by the `model`"
)
PIXEL_SIZE_SOURCE = Column("pixel_size_source", "", "`given` by you, or from the `dicom` tags")
EYE_COLUMNS = (
    Column("av_source", "", "As `mask_source`, for the arteries and veins"),
    Column("disc_source", "", "As `mask_source`, for the disc"),
    *FOVEA_COLUMNS,
    *ANATOMY_COLUMNS,
)
ALL_COLUMNS = (
    *VESSEL_COLUMNS,
    *EYE_COLUMNS,
    SIDE,
    SIDE_SOURCE,
    PIXEL_SIZE,
    PIXEL_SIZE_SOURCE,
    *METRIC_COLUMNS,
    *METRIC_ANATOMY_COLUMNS,
    *PROVENANCE_COLUMNS,
)
SIDE_HEADINGS = ("side", "laterality", "eye")
SIDES = {
    **dict.fromkeys(["left", "l", "le", "os", "oi", "og", "left eye"], "left"),
    **dict.fromkeys(["right", "r", "re", "od", "right eye"], "right"),
}
SUPERSEDED = "superseded"
NOT_YET = "the run stopped before it brought this row up to date"


class Table:
    def __init__(self, record: Record, entries: Iterable[Entry]) -> None:
        self.entries = [entry for entry in entries if entry["state"] != "new"]
        self._traits_version = record["traits_version"]
        self._anatomy_hashes = {
            sha256[:DIGEST_LENGTH] for sha256 in record["anatomy_models"].values()
        }
        self._settings_hash = settings_digest(record["settings"])
        has_traits = record["settings"]["command"] != "enhance"
        values = [self._values(entry) for entry in self.entries]
        columns = [*(VESSEL_COLUMNS if has_traits else ENHANCE_COLUMNS)]
        has_anatomy = bool(record["anatomy_models"])
        columns += EYE_COLUMNS if has_anatomy else ()
        if has_anatomy or any(SIDE.name in known for known in values):
            columns += [SIDE, SIDE_SOURCE]
        if any(PIXEL_SIZE.name in known for known in values):
            columns += [PIXEL_SIZE, PIXEL_SIZE_SOURCE, *(METRIC_COLUMNS if has_traits else ())]
            columns += METRIC_ANATOMY_COLUMNS if has_anatomy else ()
        self.names = [one.name for one in (*columns, *PROVENANCE_COLUMNS)]
        self.rows = [
            self._row(entry, known) for entry, known in zip(self.entries, values, strict=True)
        ]

    def _row(self, entry: Entry, values: Row) -> Row:
        row: Row = {name: values.get(name) for name in self.names} | values.get(SUPERSEDED, {})
        for name, cell in entry["columns"].items():
            while name in row:
                name = f"input_{name}"
            row[name] = cell
        return row

    def _values(self, entry: Entry) -> Row:
        values = self._results(entry) if entry["state"] in ("done", "missing") else {}
        if entry["state"] != "done":
            causes = (entry["reason"] or NOT_YET, values.get("reason"))
            values |= {"status": entry["state"], "reason": "; ".join(filter(None, causes))}
        values["file"] = entry["listed_as"] or entry["name"]
        values["output"], values["sha256"] = entry["name"], entry["sha256"]
        side = entry["columns"] and SIDES.get(cell_under(entry["columns"], SIDE_HEADINGS).lower())
        _prefer_given(values, SIDE, SIDE_SOURCE, side)
        if SIDE.name not in values and values.get(FOUND_SIDE):
            values[SIDE.name], values[SIDE_SOURCE.name] = values[FOUND_SIDE], "model"
        _prefer_given(values, PIXEL_SIZE, PIXEL_SIZE_SOURCE, entry["pixel_size_um"])
        if PIXEL_SIZE.name in values and "density" in values:
            in_pixels = {one.name: math.nan for one in TRAIT_COLUMNS} | values
            values |= in_metric_units(in_pixels, values[PIXEL_SIZE.name])
        return values

    def _results(self, entry: Entry) -> Row:
        stages = entry["stages"]
        values: Row = {}
        for record in stages.values():
            values |= record["values"]
        if "measurements" not in stages:
            return values
        flags = stages["quality"]["values"]["flags"].split()
        if values["mask_source"] == "model" and (origin := stages.get("segmentation")):
            if origin["inputs"][-1] != self._settings_hash:
                return {"reason": "its mask is from the model before this one"}
            flags += origin["values"].get("flags", "").split()
        values["flags"] = " ".join(sorted(flags))
        made = [
            stages[name]["inputs"][-1]
            for name in ("av", "disc")
            if values.get(f"{name}_source") == "model"
        ]
        if not self._anatomy_hashes.issuperset(made):
            return {"reason": "its anatomy is from the model before this one"}
        traits, version = stages["measurements"]["values"], stages["measurements"]["version"]
        if version < self._traits_version:
            # It cannot be measured again, and no column may hold two definitions.
            kept = {one.name for one in (*TRAIT_COLUMNS, *EYE_COLUMNS) if one.since <= version}
            values[SUPERSEDED] = {
                f"{name}_v{version}": values.pop(name) for name in traits if name not in kept
            }
        return values


def _prefer_given(values: Row, column: Column, source: Column, given: object) -> None:
    """What is in `values` already came from the file's tags."""
    if given:
        values[column.name], values[source.name] = given, "given"
    elif column.name in values:
        values[source.name] = "dicom"
