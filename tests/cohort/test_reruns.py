"""A rerun does only what has changed, and the table has what `examine` gives."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import retina_filters as rf
from helpers.cohorts import (
    contents,
    erase_rows,
    raise_version,
    table,
)
from helpers.paths import ROOT
from retina_filters.cohort.table import ALL_COLUMNS


def test_a_row_is_what_examine_gives(study):
    (row,) = rf.run_cohort("in/L.bmp", "out", probabilities=True, segments=True, threads=1).rows
    found = rf.examine(rf.read_image("in/L.bmp"), threads=1)
    expected = found.to_dict()
    assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)
    assert list(table()["L.bmp"]) == list(row)
    assert np.array_equal(rf.read_mask("out/L.bmp.mask.png"), found.segmentation.mask)
    saved = rf.read_image("out/L.bmp.probability.png") / 65535
    np.testing.assert_allclose(saved, found.segmentation.probability, atol=1e-5)
    with Path("out/L.bmp.segments.csv").open() as file:
        lengths = [float(segment["length_px"]) for segment in csv.DictReader(file)]
    np.testing.assert_allclose(lengths, found.measurements.segments["length_px"], rtol=1e-6)


def test_a_new_version_redoes_each_row_and_keeps_its_mask(segment, ran, monkeypatch):
    segment()
    before = table()
    raise_version(monkeypatch)
    segment("in/L.bmp")
    assert (ran, table()) == ([(name, "row") for name in before], before)


def test_a_new_pixel_size_needs_no_work(segment, ran):
    segment()
    assert "calibre_um" not in table()["L.bmp"]
    segment("in", "--pixel-size-um", 30)
    row = table()["L.bmp"]
    assert (ran, float(row["calibre_um"])) == ([], pytest.approx(30 * float(row["calibre_px"])))


def test_a_lost_or_empty_output_is_made_again(segment, ran):
    segment()
    before = contents("out")
    Path("out/L.bmp.mask.png").write_bytes(b"")
    Path("out/R.bmp.overlay.jpg").unlink()
    segment()
    assert ran == [("L.bmp", "row"), ("L.bmp", "segmentation"), ("R.bmp", "row")]
    assert {name for name, data in contents("out").items() if data != before[name]} == {
        "journal.jsonl",
        "run.json",
    }


def test_no_journal_line_is_dropped_for_an_unknown_key(segment, ran):
    segment()
    lines = [json.loads(line) for line in Path("out/journal.jsonl").read_text().split("\n")[1:]]
    lines[0]["grader"] = lines[0]["files"][".mask.png"]["grader"] = "B"
    Path("out/journal.jsonl").write_text("\n".join(map(json.dumps, [*lines, {"memo": 1}])))
    erase_rows("out/L.bmp.mask.png")
    segment()
    journal = Path("out/journal.jsonl").read_text()
    assert (journal.count('"grader"'), journal.count('"memo"')) == (2, 1)
    assert ("L.bmp", "segmentation") not in ran


@pytest.mark.parametrize("key", ["format_version", "traits_version"])
def test_a_folder_of_a_newer_release_is_refused_untouched(segment, key):
    segment()
    record = json.loads(Path("out/run.json").read_text())
    Path("out/run.json").write_text(json.dumps(record | {key: 99}))
    before = contents("out")
    assert "upgrade" in segment(code=2)
    assert contents("out") == before


def test_an_unexpected_error_goes_to_the_log(segment, monkeypatch):
    monkeypatch.setattr("retina_filters.eye.result.draw_anatomy", lambda *_: 1 / 0)
    assert "Traceback" not in segment(code=1)
    assert "retina-filters.log" in table()["L.bmp"]["reason"]
    assert "ZeroDivisionError" in Path("out/retina-filters.log").read_text()


def test_the_manual_lists_every_column():
    lines = [f"| `{one.name}` | {one.unit} | {one.meaning} |" for one in ALL_COLUMNS]
    assert "\n".join(lines) in (ROOT / "docs/columns.md").read_text(encoding="utf-8"), "\n".join(
        lines
    )
