"""The table has the rows of the study, and each has only what was said of its own pixels."""

from pathlib import Path

import cv2
import pytest

import retina_filters as rf
from helpers.cohorts import column_of, contents, erase_rows, eye, table
from helpers.encoders import dicom
from retina_filters.files.write import write_image


def manifest(path, *names, columns="group", cells="case"):
    Path(path).write_text("\n".join([f"file,{columns}", *(f"in/{name},{cells}" for name in names)]))
    return path


def stop_after_first_row(**options):
    def ctrl_c(outcomes, _):
        yield next(outcomes)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rf.run_cohort("in", "out", vessels_only=True, progress=ctrl_c, **options)


@pytest.mark.parametrize("next_name", ["study.csv", "study v2.csv"])
def test_a_row_taken_out_is_excluded_until_it_is_listed_again(segment, ran, next_name):
    segment(manifest("study.csv", "L.bmp", "R.bmp"))
    erase_rows("out/in/R.bmp.mask.png")
    segment("study.csv")
    before = table()
    assert "Excluded 1 row" in segment(manifest(next_name, "L.bmp"))
    segment("in/R.bmp")
    filled = {name for name, cell in table()["in/R.bmp"].items() if cell}
    assert filled == {"file", "status", "reason", "output", "sha256"}
    assert column_of("status") == {"in/L.bmp": "ok", "in/R.bmp": "excluded"}
    segment(manifest(next_name, "L.bmp", "R.bmp"))
    assert (table(), ran) == (before, [])


def test_another_sites_manifest_excludes_nothing(segment):
    segment(manifest("first.csv", "L.bmp", "R.bmp"))
    segment(manifest("second.csv", "b/L.bmp"))
    assert set(column_of("status").values()) == {"ok"}


def test_a_report_counts_the_excluded_and_the_pending(segment, cli):
    stop_after_first_row(method="kmeans")
    assert list(column_of("status").values()) == ["ok", "pending", "pending"]
    cli("report", "out")
    page = Path("out/report.html").read_text("utf-8")
    assert "Of 3 images, we included 1" in page
    assert "The run stopped with 2" in page
    segment(manifest("study.csv", "L.bmp", "R.bmp"), out="listed")
    segment(manifest("study.csv", "L.bmp"), out="listed")
    cli("report", "listed", "--group-by", "group")
    page = Path("listed/report.html").read_text("utf-8")
    assert "left out 1 taken out of" in page
    assert "(no value)" not in page


def test_measure_takes_no_mask_of_the_model_before(segment, cli):
    segment()
    stop_after_first_row(method=rf.KMeans(clusters=2), redo_masks=True)
    assert cli("measure", "out", "--vessels-only", "-o", "out").exit_code == 1
    assert list(column_of("status").values()) == ["ok", "failed", "failed"]
    assert "run segment to finish" in table()["R.bmp"]["reason"]
    segment("in", "--clusters", 2)


def test_what_was_stated_does_not_pass_to_other_pixels(segment, photo):
    rf.write_mask("mine.png", rf.segment("in/L.bmp").mask)
    segment(
        manifest("study.csv", "L.bmp", columns="pixel_size_um,side,mask", cells="30,OD,mine.png")
    )
    names = ("pixel_size_um", "side_source", "mask_source")
    segment("in/L.bmp")
    assert [table()["in/L.bmp"].get(name) for name in names] == ["30", "given", "given"]
    write_image(Path("in/L.bmp"), eye(photo, 5))
    segment("in/L.bmp")
    assert [table()["in/L.bmp"].get(name) for name in names] == [None, None, "model"]


def test_a_manifest_that_loses_its_mask_column_loses_its_masks(segment, cli):
    rf.write_mask("mine.png", rf.segment("in/L.bmp").mask)
    segment(manifest("study.csv", "L.bmp", columns="mask", cells="mine.png"))
    cli("measure", manifest("study.csv", "L.bmp"), "--vessels-only", "-o", "out")
    assert column_of("mask_source") == {"in/L.bmp": "given"}
    segment("study.csv")
    assert column_of("mask_source") == {"in/L.bmp": "model"}


def test_a_graders_own_columns_are_copied(segment):
    said = segment(
        manifest("study.csv", "L.bmp", columns="A/V,Disc,avr,Eye", cells="2/3,normal,0.7,O.D.")
    )
    row = table()["in/L.bmp"]
    names = ("status", "A/V", "Disc", "input_avr", "side")
    assert [row[name] for name in names] == ["ok", "2/3", "normal", "0.7", "right"]
    assert "avr" not in row
    assert "A/V names no pictures" in said
    assert "neither left nor right" in segment(
        manifest("study.csv", "L.bmp", columns="side", cells="2")
    )


def test_a_manifest_can_place_the_fovea(cli, study, ran):
    def run(cells):
        listed = manifest("study.csv", "L.bmp", columns="fovea_row,fovea_column", cells=cells)
        return cli("segment", listed, "-o", "out")

    for cells, expected in (("NA,", ("model", "left")), ("140,3.5", ("given", "right"))):
        run(cells)
        assert (table()["in/L.bmp"]["fovea_source"], table()["in/L.bmp"]["side"]) == expected
    assert table()["in/L.bmp"]["fovea_column"] == "3.5"
    assert "line 2: give both" in run("140,").stderr
    assert "such as 512.5" in run('140,"1,024"').stderr


def test_dicom_tags_are_checked_against_the_picture(study, ran, photo):
    Path("tags").mkdir()
    for name, spacing, side in (
        ("sound", 0.027, "L"),
        ("small", 0.008, "L"),
        ("other", 0.027, "R"),
    ):
        Path("tags", name).write_bytes(
            dicom(photo, PixelSpacing=[spacing] * 2, ImageLaterality=side)
        )
    other, small, sound = rf.run_cohort("tags", "out").rows
    assert (sound["pixel_size_um"], sound["pixel_size_reason"], sound["flags"]) == (27, None, "")
    assert (small["crae_um"], "spacing of 8 µm was dropped" in small["pixel_size_reason"]) == (
        None,
        True,
    )
    assert (other["side"], other["flags"]) == ("right", "side_conflict")


def test_a_mask_drawn_on_oblong_pixels_is_stretched_with_its_photograph(study, ran, photo):
    found = rf.segment(photo)
    squashed, mask = (cv2.resize(one, (470, 376)) for one in (photo, found.mask * 1.0))
    Path("a.dcm").write_bytes(dicom(squashed, PixelAspectRatio=[5, 4]))
    rf.write_mask("mine.png", mask > 0.5)
    Path("list.csv").write_text("file,mask\na.dcm,mine.png")
    assert rf.run_cohort("list.csv", "out").rows[0]["height_px"] == 470
    assert rf.evaluate(rf.read_mask("out/a.dcm.mask.png"), found.mask, fov=None).f1 > 0.85


def test_a_rerun_with_failed_rows_rewrites_nothing(segment, cli, ran):
    Path("in/cut.bmp").write_bytes(b"BM")
    segment(manifest("study.csv", "L.bmp", "cut.bmp", "typo.bmp"), code=1)
    before = {path: path.stat().st_ctime_ns for path in Path("out").rglob("[!.]*")}
    said = segment("study.csv", code=1)
    assert ("truncated" in said, "does not exist" in said, ran) == (True, True, [])
    assert {path: path.stat().st_ctime_ns for path in before} == before


def test_a_journal_that_arrives_without_its_table_gets_one(segment):
    segment("in/L.bmp")
    old = contents("out")
    segment()
    expected = table()
    for name in ("results.csv", "run.json"):
        Path("out", name).write_bytes(old[name])
    segment()
    assert table() == expected
