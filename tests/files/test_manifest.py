import re
import zipfile

import openpyxl
import pytest

from retina_filters.files.manifest import read_manifest

AS_TOOLS_SAVE_THEM = {
    "plain.csv": "file,patient\na b.jpg,007\n2.jpg,\n",
    "pandas.tsv": "\tfilename\tpatient\n0\ta b.jpg\t007\n1\t2.jpg\t\n",
    "write.csv2.csv": '"";"image";"patient"\n"1";"a b.jpg";"007"\n"2";"2.jpg";NA\n',
    "write.table.txt": '"path" "patient"\n"1" "a b.jpg" "007"\n"2" "2.jpg" NA\n',
    "write.table.tsv": "file\tpatient\n1\ta b.jpg\t007\n2\t2.jpg\tNA\n",
    "excel.txt": "\ufeffStudy 4\r\n\r\nFile name\tPatient ID\t\r\na b.jpg\t007\r\n2.jpg\r\n\t\r\n",
    "two names.csv": "path,file,patient_id\nx,a b.jpg,007\ny,2.jpg,\n",
}
EXPECTED = [("a b.jpg", "007"), ("2.jpg", "")]


def files_and_patients(path):
    rows = read_manifest(path, "file")
    assert list(rows) == [str(path.parent / row.file) for row in rows.values()]
    return [(row.file, row.patient) for row in rows.values()]


@pytest.mark.parametrize("name", AS_TOOLS_SAVE_THEM)
def test_text_forms(tmp_path, name):
    (tmp_path / name).write_bytes(AS_TOOLS_SAVE_THEM[name].encode())
    assert files_and_patients(tmp_path / name) == EXPECTED


def test_one_column_with_a_trailing_delimiter(tmp_path):
    (tmp_path / "list.csv").write_text("file;\na.jpg;\n")
    assert files_and_patients(tmp_path / "list.csv") == [("a.jpg", "")]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet("Eyes")
    for row in (["Visit 1"], [None, "File", "Patient ID"], [0, "a b.jpg", 7], [1, "2.jpg"]):
        sheet.append(row)
    sheet["C3"].number_format = "000"
    book.save(tmp_path / "list.xlsx")
    assert files_and_patients(tmp_path / "list.xlsx") == EXPECTED
    book.copy_worksheet(sheet)
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(ValueError, match="Eyes, Eyes Copy"):
        read_manifest(tmp_path / "list.xlsx", "file")


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def with_stored_values(path, cell):
    """Replaces each formula's empty value, as a program that computes them would."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, re.sub(rb"><f>[^<]*</f>(<v ?/>|<v></v>)", cell, data))
    return path


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    rows = [["Study 4"], ["file", "patient"], ["a.jpg", "A"], ["b.jpg"], [], ["c.jpg"], ["d.jpg"]]
    path = workbook(tmp_path / "list.xlsx", rows, ["A1:B1", "B3:B6"])
    assert [patient for _, patient in files_and_patients(path)] == ["A", "A", "A", ""]


@pytest.mark.parametrize(
    ("stored", "patient"),
    [(b"><f>1</f><v>7</v>", "7"), (b' t="str"><f>1</f><v></v>', "")],
    ids=["a number", "empty text"],
)
def test_a_formula_gives_its_stored_value(tmp_path, stored, patient):
    path = workbook(tmp_path / "list.xlsx", [["file", "patient"], ["a.jpg", "=3+4"]])
    assert files_and_patients(with_stored_values(path, stored)) == [("a.jpg", patient)]


@pytest.mark.parametrize(
    "stored", [b"><f>1</f><v/>", b"><f>1</f><v>0</v>"], ids=["openpyxl", "XlsxWriter"]
)
def test_a_formula_that_was_never_computed_is_named(tmp_path, stored):
    path = workbook(tmp_path / "list.xlsx", [["file", "patient"], ["a.jpg", "=3+4"]])
    with pytest.raises(ValueError, match="B2 has a formula with no stored value"):
        read_manifest(with_stored_values(path, stored), "file")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", "file\na.jpg".encode("utf-16"), "CSV UTF-8"),
        ("a.xls", b"", "save it as .xlsx"),
        ("a.xlsx", b"file\na.jpg", "not an Excel workbook"),
        ("a.csv", b"image,path\n1,a.jpg", "rename the one"),
        ("a.csv", b"file,patient\nNA,1", "line 2: the file cell is empty"),
        ("a.csv", b"file,pixel_size_um\na.jpg,6,5", "line 2: more cells"),
        ("a.csv", b"file,pixel_size_um\n1001,6,5", "line 2: more cells"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        read_manifest(tmp_path / name, "file")
