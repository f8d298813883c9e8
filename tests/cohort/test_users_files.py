"""What the user made is kept, and used."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retina_filters as rf
from helpers.cohorts import (
    QUICK,
    column_of,
    contents,
    erase_rows,
    eye,
    table,
)
from retina_filters.files.write import encode_image, write_beside, write_image


def test_an_edited_mask_is_measured_and_drawn(segment, ran):
    segment()
    before, overlay = table()["L.bmp"], Path("out/L.bmp.overlay.jpg").read_bytes()
    edit = erase_rows("out/L.bmp.mask.png")
    segment("in/R.bmp", "--no-overlays")
    assert ran == [("L.bmp", "row")]
    row = table()["L.bmp"]
    assert (row["mask_source"], Path("out/L.bmp.mask.png").read_bytes()) == ("edited", edit)
    expected = rf.examine(rf.read_image("in/L.bmp"), mask=rf.read_mask("out/L.bmp.mask.png"))
    assert float(row["density"]) == pytest.approx(expected.measurements.density)
    assert Path("out/L.bmp.overlay.jpg").read_bytes() != overlay
    Path("out/L.bmp.mask.png").unlink()
    segment()
    assert table()["L.bmp"] == before


def test_a_mask_that_was_only_saved_again_is_no_edit(segment):
    segment()
    Image.open("out/L.bmp.mask.png").convert("RGB").save("out/L.bmp.mask.png")
    segment()
    assert table()["L.bmp"]["mask_source"] == "model"


def test_an_edit_is_set_aside_when_its_photograph_changes(segment, photo):
    segment()
    edit = erase_rows("out/b/L.bmp.mask.png")
    write_image(Path("in/b/L.bmp"), eye(photo, 5))
    assert "Set b/L.bmp.mask.png aside" in segment()
    assert list(contents("out/set-aside").values()) == [edit]
    assert table()["b/L.bmp"]["mask_source"] == "model"


@pytest.mark.parametrize("edit", [b"half a PNG", encode_image(np.eye(9, dtype=bool), ".png")])
def test_an_unusable_edit_fails_its_row_and_stays(segment, edit):
    segment()
    before, mask = table(), Path("out/L.bmp.mask.png").read_bytes()
    Path("out/L.bmp.mask.png").write_bytes(edit)
    assert "L.bmp.mask.png" in segment(code=1)
    assert (table()["L.bmp"]["density"], Path("out/L.bmp.mask.png").read_bytes()) == ("", edit)
    Path("out/L.bmp.mask.png").write_bytes(mask)
    segment()
    assert table() == before


def test_an_edit_during_the_run_wins(segment, monkeypatch):
    def edit_first(path, data):
        if not path.exists() and path.name == "R.bmp.mask.png":
            write_image(path, theirs)
        return write_beside(path, data)

    theirs = rf.segment(rf.read_image("in/R.bmp"), "svm").mask
    monkeypatch.setattr("retina_filters.cohort.folder.write_beside", edit_first)
    segment()
    assert np.array_equal(rf.read_mask("out/R.bmp.mask.png"), theirs)
    assert table()["R.bmp"]["mask_source"] == "given"


def test_files_that_we_did_not_write_are_never_replaced(segment, cli):
    write_image(Path("in/L.bmp.mask.png"), rf.segment(rf.read_image("in/L.bmp"), "svm").mask)
    for name in ("R.bmp.overlay.jpg", "report.html"):
        Path("in", name).write_text("mine")
    before = contents("in")
    assert "such as R.bmp.overlay.jpg" in segment(out="in")
    assert cli("report", "in").exit_code == 2
    assert contents("in").items() >= before.items()
    assert column_of("mask_source", "in") == {
        "L.bmp": "given",
        "R.bmp": "model",
        "b/L.bmp": "model",
    }


def test_a_table_with_the_users_notes_is_set_aside(segment):
    segment()
    before = table()
    Path("out/results.csv").write_text("my notes")
    assert "Set results.csv aside" in segment()
    assert (table(), list(contents("out/set-aside").values())) == (before, [b"my notes"])
    Path("in/results.csv").write_text("mine")
    assert "not ours" in segment(out="in", code=2)


def test_another_model_is_refused_unless_unedited_masks_are_redone(segment, cli):
    segment()
    edit = erase_rows("out/L.bmp.mask.png")
    before = contents("out")
    assert "clusters 3, not 2" in segment("in", "--clusters", 2, code=2)
    for arguments in (("segment", "in"), ("enhance", "in"), ("segment", "out/results.csv", *QUICK)):
        assert cli(*arguments, "-o", "out").exit_code == 2
    assert contents("out") == before

    segment("in", "--clusters", 2, out="clean")
    Path("in/b").rename("away")
    segment("in/L.bmp", "--clusters", 2, "--redo-masks")
    assert table()["R.bmp"] == table("clean")["R.bmp"]
    assert Path("out/L.bmp.mask.png").read_bytes() == edit
    assert (table()["b/L.bmp"]["status"], table()["b/L.bmp"]["density"]) == ("missing", "")


@pytest.fixture
def theirs(study):
    masks = {name: rf.segment(rf.read_image(f"in/{name}.bmp"), "svm").mask for name in "LR"}
    for name, mask in masks.items():
        write_image(Path(f"theirs/{name}_vessels.png"), mask)
    Path("own.csv").write_text("file,mask\nin/L.bmp,theirs/L_vessels.png\nin/R.bmp,NA\n")
    return masks


def test_a_manifest_brings_masks(segment, theirs):
    segment("own.csv")
    assert column_of("mask_source") == {"in/L.bmp": "given", "in/R.bmp": "model"}
    assert np.array_equal(rf.read_mask("out/in/L.bmp.mask.png"), theirs["L"])
    before = float(table()["in/L.bmp"]["density"])
    erase_rows("theirs/L_vessels.png", 100)
    segment("in/R.bmp")
    assert float(table()["in/L.bmp"]["density"]) < before
    erase_rows("out/in/L.bmp.mask.png", 130)
    segment("own.csv")
    assert table()["in/L.bmp"]["mask_source"] == "edited"
    erase_rows("theirs/L_vessels.png", 110)
    assert "two masks of yours" in segment("own.csv", code=1)


def test_measure_never_segments(cli, ran, theirs):
    assert cli("measure", "own.csv", "-o", "listed").exit_code == 1
    assert "has no mask" in table("listed")["in/R.bmp"]["reason"]
    result = rf.run_cohort(
        ["in/L.bmp", "in/R.bmp"], "out", command="measure", masks="theirs", pixel_size_um=30
    )
    for row, (name, mask) in zip(result.rows, theirs.items(), strict=True):
        expected = rf.examine(
            rf.read_image(f"in/{name}.bmp"), mask=mask, pixel_size_um=30
        ).to_dict()
        assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_measure_updates_a_folder_of_any_model(segment, cli):
    segment()
    erase_rows("out/L.bmp.mask.png")
    assert cli("measure", "out", "-o", "out").exit_code == 0
    assert column_of("mask_source") == {"L.bmp": "edited", "R.bmp": "model", "b/L.bmp": "model"}
    assert "3 done before" in segment()


def test_masks_without_photographs_get_no_density(cli, ran, theirs):
    assert cli("measure", "theirs", "-o", "out").exit_code == 0
    row = table()["L_vessels.png"]
    assert (row["flags"], row["density"], row["mask_source"]) == ("no_photograph", "nan", "given")
    assert float(row["calibre_px"]) == pytest.approx(rf.measure(theirs["L"], fov=None).calibre_px)
