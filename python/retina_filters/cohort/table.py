"""results.csv: each entry as a row. It follows from the journal alone."""

import functools
import math
from collections.abc import Iterable
from typing import Any, TypeAlias

from retina_filters.base.column import Column
from retina_filters.cohort.entry import Entry, is_excluded, is_origin
from retina_filters.cohort.layers import LAYERS
from retina_filters.cohort.record import Record, model_hashes
from retina_filters.files.tables import encode_table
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
FOVEA_SOURCE = Column("fovea_source", "", "`given` in the manifest, or by the `model`")
PIXEL_SIZE_SOURCE = Column("pixel_size_source", "", "`given` by you, or from the `dicom` tags")
PIXEL_SIZE_REASON = Column("pixel_size_reason", "", "Why a DICOM file's pixel spacing was dropped")
EYE_COLUMNS = (
    Column("av_source", "", "As `mask_source`, for the arteries and veins"),
    Column("disc_source", "", "As `mask_source`, for the disc"),
    FOVEA_SOURCE,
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
    PIXEL_SIZE_REASON,
    *PROVENANCE_COLUMNS,
)
NOT_YET = "the run stopped before it brought this row up to date"
EXCLUDED = "it was taken out of its manifest"


def status_of(entry: Entry) -> str:
    if is_excluded(entry):
        return "excluded"
    return str(entry["values"]["status"] if entry["state"] == "done" else entry["state"])


class Table:
    """Its rows are made when they are first needed, which a run that changes nothing never does."""

    def __init__(self, record: Record, entries: Iterable[Entry]) -> None:
        self.entries = [entry for entry in entries if entry["state"] != "retired"]
        self._record = record
        self._models = model_hashes(record["settings"], record["anatomy_models"])

    def encode(self) -> bytes:
        return encode_table(self.rows, self._names([]) if not self.rows else ())

    @functools.cached_property
    def rows(self) -> list[Row]:
        values = [self._values(entry) for entry in self.entries]
        names, ours = self._names(values), {column.name for column in ALL_COLUMNS}
        rows = []
        for entry, known in zip(self.entries, values, strict=True):
            row = {name: known.get(name) for name in names}
            row |= {name: known[name] for name in sorted(known.keys() - ours)}
            if (listing := entry["listing"]) and not listing["is_excluded"]:
                for name, cell in listing["columns"].items():
                    while name in ours or name in row:
                        name = f"input_{name}"
                    row[name] = cell
            rows.append(row)
        return rows

    def _names(self, values: list[Row]) -> list[str]:
        def is_known(column: Column) -> bool:
            return any(column.name in known for known in values)

        has_traits = self._record["settings"]["command"] != "enhance"
        has_anatomy = bool(self._record["anatomy_models"])
        columns = [*(VESSEL_COLUMNS if has_traits else ENHANCE_COLUMNS)]
        columns += EYE_COLUMNS if has_anatomy else ()
        columns += (SIDE, SIDE_SOURCE) if has_anatomy or is_known(SIDE) else ()
        if is_known(PIXEL_SIZE):
            columns += [PIXEL_SIZE, PIXEL_SIZE_SOURCE, *(METRIC_COLUMNS if has_traits else ())]
            columns += METRIC_ANATOMY_COLUMNS if has_anatomy else ()
        columns += (PIXEL_SIZE_REASON,) if is_known(PIXEL_SIZE_REASON) else ()
        return [column.name for column in (*columns, *PROVENANCE_COLUMNS)]

    def _values(self, entry: Entry) -> Row:
        listed_as, status = entry["listing"] and entry["listing"]["listed_as"], status_of(entry)
        names = {
            "file": listed_as or entry["file"],
            "output": entry["name"],
            "sha256": entry["sha256"],
        }
        if status == "excluded":
            return names | {"status": status, "reason": EXCLUDED}
        values = self._results(entry) if entry["state"] in ("done", "missing") else {}
        if entry["state"] != "done":
            causes = (entry["reason"] or NOT_YET, values.get("reason"))
            values |= {"status": status, "reason": "; ".join(filter(None, causes))}
        if side := entry["stated"].get("side"):
            values |= {SIDE.name: side, SIDE_SOURCE.name: "given"}
        if size := entry["stated"].get("pixel_size_um"):
            values |= {PIXEL_SIZE.name: size, PIXEL_SIZE_SOURCE.name: "given"}
            values.pop(PIXEL_SIZE_REASON.name, None)
        elif PIXEL_SIZE.name in values:
            values[PIXEL_SIZE_SOURCE.name] = "dicom"
        if PIXEL_SIZE.name in values and "density" in values:
            in_pixels = {column.name: math.nan for column in TRAIT_COLUMNS} | values
            metric = in_metric_units(in_pixels, values[PIXEL_SIZE.name])
            values |= {
                column.name: metric[column.name] for column in ALL_COLUMNS if column.name in metric
            }
        return values | names

    def _results(self, entry: Entry) -> Row:
        """Return the row's stored values. Those of a missing photograph may be out of date."""
        for suffix, layer in entry["layers"].items():
            model = layer["origin"]["model"] if layer["origin"] and is_origin(layer) else ""
            if model and model != self._models.get(LAYERS[suffix].task, model):
                return {"reason": f"its {suffix[1:]} is from the model before this one"}
        version = entry["traits_version"]
        if version == self._record["traits_version"]:
            return dict(entry["values"])
        # No column may hold two definitions.
        kept = {column.name for column in ALL_COLUMNS if column.since <= version}
        return {
            name if name in kept else f"{name}_v{version}": value
            for name, value in entry["values"].items()
        }
