"""CSV files, as spreadsheets save and open them."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from retina_filters.files.write import write_atomically

Cell = str | float | None
HEADER_WITHIN = 100
LONGEST_HEADER = 100_000


def read_table(path: Path, required: Sequence[str]) -> dict[int, dict[str, str]]:
    """Rows by line number, under lower-case column names.

    The header is the first line that has the required names, between commas, semicolons or tabs.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    lines = io.StringIO(text).readlines()
    for first, line in enumerate(lines[:HEADER_WITHIN], start=1):
        for delimiter in ",;\t":
            cells = next(
                csv.reader([line[:LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True)
            )
            header = [cell.strip().lower() for cell in cells]
            if set(required) <= set(header):
                return _rows(path, header, lines[first:], first, delimiter)
    raise ValueError(f"{path} has no header line with the columns {', '.join(required)}")


def _rows(
    path: Path, header: list[str], lines: list[str], above: int, delimiter: str
) -> dict[int, dict[str, str]]:
    names = [name for name in header if name]
    if len(set(names)) < len(names):
        raise ValueError(f"{path} has two columns named {max(names, key=names.count)}")
    # Strict, or a quotation mark that is never closed would swallow the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = {}
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells[len(header) :]):
                raise csv.Error("more cells than the header has columns")
            if any(cells):
                named = dict(zip(header, cells, strict=False))
                rows[above + reader.line_num] = {name: named.get(name, "") for name in names}
    except csv.Error as error:
        raise ValueError(f"{path}, line {above + reader.line_num}: {error}") from error
    return rows


def write_table(path: Path, rows: Sequence[Mapping[str, Cell]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    write_atomically(path, text.getvalue().encode(errors="backslashreplace"))


def _cell(value: Cell) -> Cell:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value  # or a spreadsheet would run it as a formula
    return round(value, 6) if isinstance(value, float) else value
