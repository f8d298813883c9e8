"""Writes CSV files that spreadsheets open rightly."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from retina_filters.files.write import write_atomically

Cell = str | float | None
SIGNED_NUMBER = re.compile(r"[+-]\d*[.,]?\d+([eE][+-]?\d+)?")


def write_table(path: Path, rows: Sequence[Mapping[str, Cell]]) -> None:
    write_atomically(path, encode_table(rows))


def encode_table(rows: Sequence[Mapping[str, Cell]], first_columns: Sequence[str] = ()) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    names = list(dict.fromkeys(chain(first_columns, *rows)))
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    table = text.getvalue()
    # Excel needs the byte-order mark to tell UTF-8. ASCII needs none, and plain readers like none.
    return table.encode("ascii" if table.isascii() else "utf-8-sig", errors="backslashreplace")


def _cell(value: Cell) -> Cell:
    if (
        isinstance(value, str)
        and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        and not SIGNED_NUMBER.fullmatch(value)
    ):
        return "'" + value  # or a spreadsheet would run it as a formula
    return f"{value:.7g}" if isinstance(value, float) else value
