"""results.csv: each entry as a row. It follows from the journal alone."""

import functools
import itertools
import math
from collections.abc import Iterable
from typing import Any, TypeAlias

from retina_filters.base.column import Column
from retina_filters.cohort.entry import Entry, is_excluded, is_origin, layers_in, values_in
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
    FILE,
    *STATUS_COLUMNS,
    *SIZE_COLUMNS,
    *QUALITY_COLUMNS,
    *MASK_COLUMNS,
    *TRAIT_COLUMNS,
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
OUR_NAMES = frozenset(column.name for column in ALL_COLUMNS)
# Each of these groups stands only if some row has its first column.
OPTIONAL_COLUMNS = (
    (SIDE, SIDE_SOURCE),
    (PIXEL_SIZE, PIXEL_SIZE_SOURCE, *METRIC_COLUMNS, *METRIC_ANATOMY_COLUMNS),
    (PIXEL_SIZE_REASON,),
)
NOT_YET = "the run stopped before it brought this row up to date"
EXCLUDED = "it was taken out of its manifest"


def status_of(entry: Entry) -> str:
    if is_excluded(entry):
        return "excluded"
    return entry["status"] if entry["state"] == "done" else entry["state"]


class Table:
    """Its rows are made when they are first needed, which a run that changes nothing never does."""

    def __init__(self, record: Record, entries: Iterable[Entry]) -> None:
        self.entries = [entry for entry in entries if entry["state"] != "retired"]
        self._record = record
        self._models = model_hashes(record["settings"], record["anatomy_models"])

    def encode(self) -> bytes:
        return encode_table(self.rows, [] if self.rows else self._names(has_optional=False))

    @functools.cached_property
    def rows(self) -> list[Row]:
        blank = dict.fromkeys(self._names(has_optional=True))
        rows = [self._row(entry, blank) for entry in self.entries]
        for first, *others in OPTIONAL_COLUMNS:
            is_wanted = first is SIDE and self._record["anatomy_models"]
            if not (is_wanted or any(row[first.name] for row in rows)):
                for row, column in itertools.product(rows, (first, *others)):
                    row.pop(column.name, None)
        return rows

    def _names(self, *, has_optional: bool) -> list[str]:
        has_traits = self._record["settings"]["command"] != "enhance"
        left_out = [
            *(() if has_traits else (*MASK_COLUMNS, *TRAIT_COLUMNS, *METRIC_COLUMNS)),
            *(() if self._record["anatomy_models"] else (*EYE_COLUMNS, *METRIC_ANATOMY_COLUMNS)),
            *(() if has_optional else itertools.chain(*OPTIONAL_COLUMNS)),
        ]
        return [column.name for column in ALL_COLUMNS if column not in left_out]

    def _row(self, entry: Entry, blank: Row) -> Row:
        row = blank | self._values(entry)
        if (listing := entry["listing"]) and not listing["is_excluded"]:
            for name, cell in listing["columns"].items():
                while name in OUR_NAMES or name in row:
                    name = f"input_{name}"
                row[name] = cell
        return row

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
            values |= {name: value for name, value in metric.items() if name in OUR_NAMES}
        return values | names

    def _results(self, entry: Entry) -> Row:
        """Return the row's stored values. Those of a missing photograph may be out of date."""
        for suffix, layer in layers_in(entry).items() if entry["state"] == "missing" else ():
            model = layer["origin"]["model"] if layer["origin"] and is_origin(layer) else ""
            if model and model != self._models.get(LAYERS[suffix].task, model):
                return {"reason": f"its {suffix[1:]} is from the model before this one"}
        version = entry["traits_version"]
        if version == self._record["traits_version"]:
            return values_in(entry)
        # No column may hold two definitions.
        kept = {column.name for column in ALL_COLUMNS if column.since <= version}
        return {
            name if name in kept else f"{name}_v{version}": value
            for name, value in values_in(entry).items()
        }
