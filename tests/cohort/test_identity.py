"""Photographs are known by content, wherever they go."""

import shutil
from pathlib import Path

import pytest

from helpers.cohorts import (
    column_of,
    contents,
    erase_rows,
    eye,
    table,
)
from retina_filters.files.write import write_image


def swap(first, second):
    for old, new in ((first, "between"), (second, first), ("between", second)):
        Path(old).rename(new)


def test_a_rerun_does_and_writes_nothing(segment, ran):
    segment()
    times = {path: path.stat().st_mtime_ns for path in Path("out").rglob("[!.]*.*")}
    assert "3 done before" in segment()
    assert ran == []
    assert {path: path.stat().st_mtime_ns for path in times} == times


@pytest.mark.parametrize("with_masks", [False, True])
def test_swapped_names_swap_the_results_and_the_edit(segment, ran, with_masks):
    segment()
    edit = erase_rows("out/L.bmp.mask.png")
    segment()
    before = column_of("density")
    swap("in/L.bmp", "in/R.bmp")
    if with_masks:
        swap("out/L.bmp.mask.png", "out/R.bmp.mask.png")
    segment("in/L.bmp")
    assert column_of("density") == before | {"L.bmp": before["R.bmp"], "R.bmp": before["L.bmp"]}
    assert Path("out/R.bmp.mask.png").read_bytes() == edit
    assert ran == []


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("part", ["", "b"])
def test_a_moved_or_copied_cohort_is_not_redone(segment, ran, carry, part):
    segment()
    before = table()
    carry("in", "new")
    segment(Path("new", part))
    assert ran == []
    segment("new")
    assert (table(), ran) == (before, [])


def test_a_copied_result_folder_resumes(segment, ran):
    segment()
    shutil.copytree("out", "copy")
    segment(out="copy")
    assert (table("copy"), ran) == (table(), [])


def test_a_moved_cohort_may_have_a_changed_photograph(segment, ran, photo):
    segment()
    shutil.move("in", "new")
    write_image(Path("new/L.bmp"), eye(photo, 5))
    segment("new")
    assert {name for name, _ in ran} == {"L.bmp"}
    segment("new", out="clean")
    assert table() == table("clean")


def test_a_renamed_photograph_takes_its_outputs_along(segment, ran):
    segment()
    Path("in/L.bmp").rename("in/b/left.bmp")
    segment()
    assert ran == []
    segment(out="clean")
    assert table() == table("clean")
    assert contents("out").keys() == contents("clean").keys()


def test_a_copy_beside_its_original_has_its_own_row(segment):
    segment()
    shutil.copy("in/L.bmp", "in/again.bmp")
    assert "1 photograph(s) are exact copies" in segment("in/again.bmp")
    assert set(column_of("status").items()) >= {("again.bmp", "ok"), ("L.bmp", "ok")}


@pytest.mark.parametrize("given", ["in", "study.csv"])
def test_rows_outlast_an_unmounted_drive(segment, ran, given):
    Path("study.csv").write_text("file,pixel_size_um\nin/L.bmp,30\nin/R.bmp,31\n")
    segment(given)
    before = table()
    Path("in").rename("away")
    segment(given, code=1)
    for name, row in table().items():
        assert (row["status"], "gone" in row["reason"]) == ("missing", True)
        assert row | {"status": "ok", "reason": ""} == before[name]
    Path("away").rename("in")
    segment(given)
    assert (table(), ran) == (before, [])


def test_a_manifest_can_gain_a_site(segment, ran):
    Path("in/b/list.csv").write_text("file\nL.bmp\n")
    segment("in/b/list.csv")
    edit = erase_rows("out/L.bmp.mask.png")
    Path("in/b/list.csv").write_text("file\nL.bmp\n../L.bmp\n")
    segment("in/b/list.csv")
    assert column_of("output") == {"L.bmp": "b/L.bmp", "../L.bmp": "L.bmp"}
    assert column_of("mask_source") == {"L.bmp": "edited", "../L.bmp": "model"}
    assert Path("out/b/L.bmp.mask.png").read_bytes() == edit


def test_a_run_on_one_file_keeps_the_manifests_columns(segment, photo):
    Path("study.csv").write_text("file,Patient ID,pixel_size_um\nin/L.bmp,A,30\n./in/R.bmp,B,\n")
    segment("study.csv")
    write_image(Path("in/R.bmp"), eye(photo, 5))
    segment("in/R.bmp")
    after = table()
    segment("study.csv", out="clean")
    assert after == table("clean")
    assert column_of("patient") == {"in/L.bmp": "A", "./in/R.bmp": "B"}


def test_another_studys_photograph_cannot_take_a_name(segment, photo):
    segment()
    before = contents("out")
    write_image(Path("site/L.bmp"), eye(photo, 5))
    assert "already has a L.bmp" in segment("site", code=2)
    assert contents("out") == before
    segment("in", "site")
    assert set(table()) == {"in/L.bmp", "in/R.bmp", "in/b/L.bmp", "site/L.bmp"}


def test_a_failed_row_has_no_mask_of_an_earlier_photograph(segment):
    segment()
    Path("in/L.bmp").write_bytes(b"damaged")
    segment(code=1)
    assert (table()["L.bmp"]["status"], table()["L.bmp"]["density"]) == ("failed", "")
    assert not list(Path("out").glob("L.bmp.*"))
