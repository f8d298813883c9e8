"""Writes CSV files that spreadsheets open rightly."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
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
    writer.writerow(_cells(names))
    writer.writerows(_cells(map(row.get, names)) for row in rows)
    table = text.getvalue()
    # Excel needs the byte-order mark to tell UTF-8. ASCII needs none, and plain readers like none.
    return table.encode("ascii" if table.isascii() else "utf-8-sig", errors="backslashreplace")


def _cells(values: Iterable[Cell]) -> list[Cell]:
    """A table may have millions, so the commonest kind costs no call."""
    return [f"{one:.7g}" if isinstance(one, float) else _as_text(one) for one in values]


def _as_text(value: Cell) -> Cell:
    if (
        isinstance(value, str)
        and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        and not SIGNED_NUMBER.fullmatch(value)
    ):
        return "'" + value  # or a spreadsheet would run it as a formula
    return value
