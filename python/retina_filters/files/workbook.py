"""An Excel workbook's cells as text, as its user sees them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIBRARY_CALC_ID = 124519  # marks a workbook that a script wrote, and no spreadsheet has computed


@dataclass(frozen=True)
class Sheet:
    """Lines and columns count from 1.

    `merged` has the first column, first line, last column and last line of each merged range.
    `uncomputed` has the line and the name of each cell whose formula has no stored value.
    """

    title: str
    rows: list[list[str]]
    merged: list[tuple[int, int, int, int]]
    uncomputed: list[tuple[int, str]]

    def table_from(self, header: int) -> list[list[str]]:
        """Return the rows from that line on. A merged cell counts for each row that it spans."""
        rows = [list(cells) for cells in self.rows]
        for left, top, _, bottom in self.merged:
            if top > header:
                for cells in filter(any, rows[top:bottom]):
                    cells += [""] * (left - len(cells))
                    cells[left - 1] = "".join(self.rows[top - 1][left - 1 : left])
        return rows[header - 1 :]


def read_sheets(path: Path) -> list[Sheet]:
    import openpyxl

    with path.open("rb") as file:
        try:
            # A cell gives its value or its formula, and only a whole load gives the merged ranges.
            values = openpyxl.load_workbook(file, data_only=True)
            formulas = openpyxl.load_workbook(file, read_only=True)
            return [_sheet(sheet, formulas[sheet.title]) for sheet in values.worksheets]
        except Exception as error:  # ZIP and XML each have exceptions of their own
            raise ValueError(f"{path} is not an Excel workbook, or is damaged ({error})") from error


def _sheet(values: Any, formulas: Any) -> Sheet:
    formulas.reset_dimensions()  # some writers state them wrongly
    rows, results = [], []
    for cells in formulas.iter_rows():
        row = []
        for cell in cells:
            if cell.data_type == "f":
                cell = values[cell.coordinate]
                results.append(cell)
            row.append(_text_of(cell))
        rows.append(row)
    merged = [cells.bounds for cells in values.merged_cells.ranges]
    return Sheet(values.title, rows, merged, _uncomputed(results, values.parent.calculation))


def _uncomputed(results: list[Any], calculation: Any) -> list[tuple[int, str]]:
    """openpyxl stores no value for a formula, and XlsxWriter stores 0 for every one."""
    are_placeholders = calculation.calcId == LIBRARY_CALC_ID and all(
        cell.value == 0 for cell in results
    )
    return [
        (cell.row, cell.coordinate)
        for cell in results
        if are_placeholders or (cell.value is None and cell.data_type == "n")
    ]


def _text_of(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.is_date:
        return str(cell.value).removesuffix(" 00:00:00")
    if isinstance(cell.value, int) and not cell.number_format.strip("0"):  # as in patient 007
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)
