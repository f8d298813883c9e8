"""No name costs more than its own row."""

import shutil
import sys
from pathlib import Path

import pytest

from helpers.cohorts import column_of, contents, erase_rows, eye, table
from retina_filters.files.write import write_image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's names and links")


@pytest.mark.parametrize("name", ["P1.disc.png", "P1.av.png", "P1.mask.png", "P1.overlay.jpg"])
@pytest.mark.parametrize("out", ["out", "in"])
def test_a_photograph_may_be_named_like_an_output(segment, photo, name, out):
    segment(out=out)
    write_image(Path("in", name), eye(photo, 5))
    for given in ("in", f"in/{name}", "in"):
        segment(given, out=out)
        assert column_of("status", out) == dict.fromkeys(["L.bmp", "R.bmp", "b/L.bmp", name], "ok")


@pytest.mark.parametrize("out", ["in", "in/results", "out"])
def test_outputs_and_their_copies_are_not_photographs(segment, out):
    shutil.copy("in/L.bmp", "in/export.IMA")
    segment(out="in/earlier")
    segment(out=out)
    for copy in ("L.bmp.mask.png~", "L.bmp.mask - Copy.png", "L.bmp.overlay (conflicted copy).jpg"):
        shutil.copy(f"{out}/L.bmp.mask.png", f"{out}/{copy}")
    shutil.copy(f"{out}/L.bmp.mask.png", "in/L.mask.png")
    assert "named like an output" in segment(out=out)
    assert set(table(out)) == {"L.bmp", "R.bmp", "b/L.bmp", "export.IMA"}


@pytest.mark.parametrize("name", ["眼" * 81 + ".bmp", "set-aside/L.bmp", "results.csv/L.bmp"])
def test_an_edit_follows_its_photograph_to_an_awkward_name(segment, name):
    segment()
    edit = erase_rows("out/L.bmp.mask.png")
    Path("in", name).parent.mkdir(exist_ok=True)
    for old, new in (("L.bmp", name), (name, "L.bmp")):
        Path("in", old).rename(Path("in", new))
        segment()
        row = table()[new]
        assert (row["mask_source"], Path(f"out/{row['output']}.mask.png").read_bytes()) == (
            "edited",
            edit,
        )


def test_a_move_that_fails_costs_one_row_and_keeps_the_edit(segment):
    segment()
    edit = erase_rows("out/L.bmp.mask.png")
    Path("out/c").write_text("a file where the outputs need a folder")
    Path("in/c").mkdir()
    Path("in/L.bmp").rename("in/c/L.bmp")
    assert "cannot be named c/L.bmp.mask.png" in segment(code=1)
    assert column_of("status") == {"R.bmp": "ok", "b/L.bmp": "ok", "c/L.bmp": "failed"}
    assert edit in contents("out/set-aside").values()


@pytest.mark.parametrize("is_copied", [False, True])
def test_names_that_a_drive_takes_for_one_share_no_output(segment, photo, is_copied):
    """A link stands in for a drive that ignores case."""
    write_image(Path("in/B/L.bmp"), eye(photo, 5))
    segment(out="clean")
    assert column_of("output", "clean")["B/L.bmp"] == "B/L.bmp"
    if is_copied:
        shutil.copytree("clean", "out", ignore=shutil.ignore_patterns("B"))
    Path("out/b").mkdir(parents=True, exist_ok=True)
    Path("out/B").symlink_to("b")
    for _ in range(2):
        segment()
        for name in ("density", "mask_source"):
            assert column_of(name) == column_of(name, "clean")


def test_a_change_of_case_alone_keeps_an_edit_on_such_a_drive(segment):
    segment()
    edit = erase_rows("out/b/L.bmp.mask.png")
    segment()
    Path("out/B").symlink_to("b")
    Path("in/b").rename("in/B")
    segment()
    assert Path("out/B/L.bmp.mask.png").read_bytes() == edit
