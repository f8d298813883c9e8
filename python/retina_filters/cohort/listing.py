"""What a cohort's manifest says of each photograph."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from retina_filters.cohort.entry import Listing, Stated
from retina_filters.cohort.layers import LAYERS
from retina_filters.files.formats.picture import Side
from retina_filters.files.manifest import ManifestRow, cell_under, plain, read_manifest
from retina_filters.files.names import MASK, PICTURE_SUFFIXES, has_suffix
from retina_filters.measurement.columns import FOVEA_COLUMNS, PIXEL_SIZE
from retina_filters.measurement.traits import check_pixel_size

SIDE_HEADINGS = ("side", "laterality", "eye")
SIDES: dict[str, Side] = {
    **dict.fromkeys(["left", "l", "le", "os", "oi", "og", "lefteye"], "left"),
    **dict.fromkeys(["right", "r", "re", "od", "righteye"], "right"),
}


class Input(NamedTuple):
    """A photograph's absolute path, and what this run says of it."""

    source: str
    listing: Listing | None = None
    stated: Stated = {}  # noqa: RUF012
    given: Mapping[str, str] = {}  # paths by suffix; "" says that there is none


def read_listing(path: Path, report: Callable[[str], None]) -> list[Input]:
    rows = read_manifest(path, "file", optional=[PIXEL_SIZE.name, LAYERS[MASK].column])
    headings = _layer_headings(rows.values(), report)
    inputs = []
    for source, row in rows.items():
        try:
            stated = _stated_in(row)
        except ValueError as error:
            raise ValueError(f"{row.place}: {error}") from error
        cells = {suffix: row.take(heading) for suffix, heading in headings.items()}
        given = {suffix: row.resolve(cell) for suffix, cell in cells.items() if cell}
        columns = row.cells | ({"patient": row.patient} if row.patient else {})
        listing = Listing(
            manifest=str(path), listed_as=row.file, columns=columns, is_excluded=False
        )
        inputs.append(Input(source, listing, stated, given))
    sides = {cell_under(row.cells, SIDE_HEADINGS) for row in rows.values()}
    if unread := sorted(cell for cell in sides if cell and plain(cell) not in SIDES):
        report(f"{path} has sides that are neither left nor right, such as {unread[0]!r}; ignored")
    return inputs


def stated_side(cells: Mapping[str, str]) -> Side | None:
    return SIDES.get(plain(cell_under(cells, SIDE_HEADINGS)))


def _layer_headings(rows: Collection[ManifestRow], report: Callable[[str], None]) -> dict[str, str]:
    """Find the columns that name pictures. A grader's `A/V` ratio or `Disc` grade does not."""

    def names_a_picture(row: ManifestRow, heading: str) -> bool:
        cell = row.cells[heading]
        return has_suffix(cell, PICTURE_SUFFIXES) or os.path.isfile(row.resolve(cell))

    headings, first = {}, next(iter(rows))
    for suffix, layer in LAYERS.items():
        for heading in (name for name in first.cells if plain(name) == layer.column):
            if suffix == MASK or any(names_a_picture(row, heading) for row in rows):
                if suffix in headings:
                    raise ValueError(f"{first.manifest} has two columns named {layer.column}")
                headings[suffix] = heading
            elif any(row.cells[heading] for row in rows):
                report(f"The column {heading} names no pictures, so it is copied as text")
    return headings


def _stated_in(row: ManifestRow) -> Stated:
    stated = Stated()
    if (size := _number(PIXEL_SIZE.name, row.take(PIXEL_SIZE.name))) is not None:
        stated["pixel_size_um"] = check_pixel_size(size)
    if side := stated_side(row.cells):
        stated["side"] = side
    fovea = [_number(one.name, cell_under(row.cells, [plain(one.name)])) for one in FOVEA_COLUMNS]
    match fovea:
        case [float(fovea_row), float(fovea_column)]:
            stated["fovea"] = [fovea_row, fovea_column]
        case [float(), None] | [None, float()]:
            raise ValueError("give both fovea_row and fovea_column, or neither")
    return stated


def _number(name: str, cell: str) -> float | None:
    """A comma is taken as a decimal one, unless it could as well part the thousands of a place."""
    if cell.lower() in ("", "na", "n/a", "nan"):
        return None
    is_ambiguous = name != PIXEL_SIZE.name and re.fullmatch(r"\d{1,2},\d{3}", cell)
    if is_ambiguous or not re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", cell):
        raise ValueError(f"{name} must be a number such as 512.5, or empty; got {cell!r}")
    return float(cell.replace(",", "."))
