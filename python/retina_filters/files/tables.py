"""CSV files, as spreadsheets save and open them."""

import csv
import io
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from retina_filters.files.write import write_atomically

Cell = str | float | None
SIGNED_NUMBER = re.compile(r"[+-]\d*[.,]?\d+([eE][+-]?\d+)?")
MAX_HEADER_LINE = 100
MAX_HEADER_LENGTH = 100_000


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> dict[int, dict[str, str]]:
    """Rows by line number, with the required and optional names matched by their letters.

    The header is the first line that has the required names, between commas, semicolons or tabs.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    known = {_plain(name): name for name in (*required, *optional)}
    lines = io.StringIO(text).readlines()
    for first, line in enumerate(lines[:MAX_HEADER_LINE], start=1):
        for delimiter in ",;\t":
            cells = next(
                csv.reader([line[:MAX_HEADER_LENGTH]], delimiter=delimiter, skipinitialspace=True)
            )
            header = [known.get(_plain(cell), cell.strip()) for cell in cells]
            if set(required) <= set(header):
                return _rows(path, header, lines[first:], first, delimiter)
    raise ValueError(f"{path} has no header line with the columns {', '.join(required)}")


def _plain(name: str) -> str:
    """So that "Pixel size (µm)" is pixel_size_um."""
    return "".join(filter(str.isalnum, name.casefold().replace("\u03bc", "u")))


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


def path_in(table: Path, cell: str) -> Path:
    """A cell's path, from the table's folder. Tables from Windows are often used elsewhere."""
    return Path(os.path.abspath(table.parent / cell.replace("\\", "/")))  # noqa: PTH100


def rows_by_file(table: Path, rows: dict[int, dict[str, str]], column: str) -> dict[Path, int]:
    """Each row's line by its file, which must be given and must not repeat."""
    lines: dict[Path, int] = {}
    faults = []
    for line, row in rows.items():
        if not row[column]:
            faults.append(f"{table}, line {line}: the {column} cell is empty")
        elif (first := lines.setdefault(path_in(table, row[column]), line)) != line:
            faults.append(f"{table}, line {line}: {row[column]} is also on line {first}")
    if faults or not lines:
        raise ValueError("\n".join(faults) or f"{table} has no rows below its header")
    return lines


def write_table(path: Path, rows: Sequence[Mapping[str, Cell]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    write_atomically(path, text.getvalue().encode(errors="backslashreplace"))


def _cell(value: Cell) -> Cell:
    if (
        isinstance(value, str)
        and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        and not SIGNED_NUMBER.fullmatch(value)
    ):
        return "'" + value  # or a spreadsheet would run it as a formula
    return f"{value:.7g}" if isinstance(value, float) else value
