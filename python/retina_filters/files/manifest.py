"""Manifests: tables with a row for each photograph, as spreadsheets, pandas and R save them."""

import csv
import functools
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from retina_filters.files.workbook import read_sheets

MANIFEST_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
FILE_HEADINGS = ("file", "image", "filename", "path", "filepath", "imagepath", "imagefile")
PATIENT_HEADINGS = ("patient", "patientid")
MISSING_CELLS = ("", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan")
MAX_HEADER_LINE = 100
MAX_HEADER_LENGTH = 100_000
QUOTED_WORDS = re.compile(r'"[^"]*"( "[^"]*")+\s*')  # R's write.table, by default

Lines: TypeAlias = Iterable[tuple[int, list[str]]]  # numbers and cells


@dataclass(frozen=True)
class ManifestRow:
    """`file` is the cell that names the photograph, and `cells` are the others, by heading."""

    manifest: Path
    line: int
    file: str
    cells: dict[str, str]

    @property
    def place(self) -> str:
        return f"{self.manifest}, line {self.line}"

    @property
    def patient(self) -> str:
        return cell_under(self.cells, PATIENT_HEADINGS)

    def resolve(self, cell: str) -> str:
        """A path from the manifest's folder. Manifests from Windows are often used elsewhere."""
        return os.path.abspath(os.path.join(self.manifest.parent, cell.replace("\\", "/")))

    def take(self, name: str) -> str:
        """Remove a cell, and give its text; "" if it is missing."""
        cell = self.cells.pop(name, "")
        return "" if cell in MISSING_CELLS else cell


def read_manifest(
    path: Path, file_heading: str, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> dict[str, ManifestRow]:
    """Rows by their photograph's absolute path. Headings are matched by their letters alone.

    `file_heading` wins where several of `FILE_HEADINGS` stand.
    """
    if path.suffix.lower() == ".xls":
        raise ValueError(f"{path} is in Excel's old format; save it as .xlsx or 'CSV UTF-8'")
    read = _workbook_lines if path.suffix.lower() == ".xlsx" else _text_lines
    (_, header), *lines = read(path, required)
    known = {plain(name): name for name in (file_heading, *required, *optional)}
    header = [known.get(plain(cell), cell.strip()) for cell in header]
    names = [name for name in header if name]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{path} has two columns named {repeated[0]}")
    candidates = [name for name in names if plain(name) in FILE_HEADINGS]
    if file_heading not in candidates and len(candidates) > 1:
        raise ValueError(
            f"{path} has the columns {' and '.join(candidates)}; "
            f"rename the one with the photographs' paths to {file_heading}"
        )
    file_column = file_heading if file_heading in candidates else candidates[0]

    rows: dict[str, ManifestRow] = {}
    faults = []
    for line, raw in lines:
        if not any(cells := [cell.strip() for cell in raw]):
            continue
        named = dict(zip(header, cells, strict=False))
        others = {name: named.get(name, "") for name in names}
        row = ManifestRow(path, line, others.pop(file_column), others)
        if any(cells[len(header) :]):
            faults.append(f"{row.place}: more cells than the header has columns")
        elif row.file in MISSING_CELLS:
            faults.append(f"{row.place}: the {file_column} cell is empty")
        elif (first := rows.setdefault(row.resolve(row.file), row)) is not row:
            faults.append(f"{row.place}: {row.file} is also on line {first.line}")
    if faults or not rows:
        raise ValueError("\n".join(faults) or f"{path} has no rows below its header")
    return rows


@functools.lru_cache(maxsize=1024)
def plain(heading: str) -> str:
    """So that "Pixel size (µm)" is pixel_size_um."""
    letters = unicodedata.normalize("NFKC", heading).casefold().replace("\u03bc", "u")
    return "".join(filter(str.isalnum, letters))


def cell_under(cells: Mapping[str, str], headings: Sequence[str]) -> str:
    """The cell under the first of these plain headings that is there; "" if it is missing."""
    name = _heading_among(tuple(cells), tuple(headings))
    return "" if name is None or cells[name] in MISSING_CELLS else cells[name]


@functools.lru_cache(maxsize=64)  # every row asks the same
def _heading_among(names: tuple[str, ...], headings: tuple[str, ...]) -> str | None:
    return next((name for heading in headings for name in names if plain(name) == heading), None)


def _is_header(cells: Sequence[str], required: Sequence[str]) -> bool:
    names = set(map(plain, cells))
    return not names.isdisjoint(FILE_HEADINGS) and names.issuperset(map(plain, required))


def _no_header(path: Path, required: Sequence[str]) -> ValueError:
    wanted = " and ".join(["file (or image, filename or path)", *required])
    return ValueError(f"{path} has no header line that names {wanted}")


def _text_lines(path: Path, required: Sequence[str]) -> Lines:
    """From the header on. It is the first line that fits, and it tells the delimiter."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    lines = io.StringIO(text).readlines()
    for above, line in enumerate(lines[:MAX_HEADER_LINE]):
        widths = {}
        for delimiter in " " if QUOTED_WORDS.fullmatch(line) else ",;\t":
            cells = next(
                csv.reader(
                    [line[:MAX_HEADER_LENGTH]],
                    delimiter=delimiter,
                    skipinitialspace=delimiter != " ",
                )
            )
            if _is_header(cells, required):
                widths[delimiter] = len(cells)
        if widths:
            return _split(path, lines, above, max(widths, key=widths.__getitem__))
    raise _no_header(path, required)


def _split(path: Path, lines: list[str], above: int, delimiter: str) -> Lines:
    # Strict, or a quotation mark that is never closed would swallow the rows below it.
    reader = csv.reader(
        lines[above:], delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
    )
    try:
        header, *rows = [(above + reader.line_num, cells) for cells in reader if cells]
    except csv.Error as error:
        raise ValueError(f"{path}, line {above + reader.line_num}: {error}") from error
    # R's write.table numbers the rows, under no heading. Among bare commas it may be a stray one.
    can_tell = delimiter != "," or lines[above].startswith('"')
    if can_tell and all(
        len(cells) == len(header[1]) + 1 and cells[0].isdigit() and cells[-1] for _, cells in rows
    ):
        rows = [(line, cells[1:]) for line, cells in rows]
    return [header, *rows]


def _workbook_lines(path: Path, required: Sequence[str]) -> Lines:
    """From the header on, of the one sheet that has a header."""
    tables = []
    for sheet in read_sheets(path):
        top = enumerate(sheet.rows[:MAX_HEADER_LINE], start=1)
        if header := next((line for line, cells in top if _is_header(cells, required)), None):
            tables.append((sheet, header))
    if not tables:
        raise _no_header(path, required)
    if len(tables) > 1:
        titles = ", ".join(sheet.title for sheet, _ in tables)
        raise ValueError(f"{path} lists files on the sheets {titles}; keep one of them")
    ((sheet, header),) = tables
    if cell := next((name for line, name in sheet.uncomputed if line >= header), None):
        raise ValueError(
            f"{path}: cell {cell} has a formula with no stored value; "
            "open the workbook in a spreadsheet program, and save it again"
        )
    return enumerate(sheet.table_from(header), start=header)
