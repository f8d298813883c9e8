"""Result folders of format 1, which 0.2.0 wrote."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import retina_filters as rf
from helpers.cohorts import (
    QUICK,
    column_of,
    contents,
    erase_rows,
    table,
)
from helpers.paths import STORED
from retina_filters.cohort.table import ALL_COLUMNS
from retina_filters.files.write import write_atomically
from retina_filters.measurement.columns import TRAIT_COLUMNS
from retina_filters.measurement.traits import TRAITS_VERSION

OLD_MODEL = ("--model", STORED / "0.2.0/unet.rfmodel")
LEFT, RIGHT, OTHER, CUT = (
    f"photographs/{name}.jpg" for name in ("a/left", "a/right", "b/left", "b/cut")
)


@pytest.fixture(autouse=True)
def old_study(tmp_path, monkeypatch, ran):
    shutil.copytree(STORED / "0.2.0/study", tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")


@pytest.mark.parametrize("command", [("segment", *OLD_MODEL), ("measure",)])
def test_it_opens_whole_and_its_masks_are_measured_again(cli, ran, command):
    edit = erase_rows(f"results/{RIGHT}.mask.png")
    write_atomically(Path(f"results/{CUT}.mask.png"), b"of an earlier photograph")
    before = contents("results")
    assert cli(*command, "manifest.csv", "-o", "results").exit_code == 1
    assert "segmentation" not in {stage for _, stage in ran}
    assert column_of("mask_source", "results") == {
        LEFT: "model",
        RIGHT: "edited",
        OTHER: "model",
        CUT: "",
    }
    assert Path(f"results/{RIGHT}.mask.png").read_bytes() == edit
    kept = ("results.csv", "journal.jsonl", "run.json", f"{CUT}.mask.png")
    kept += tuple(name for name in before if name.endswith((".mask.png", ".overlay.jpg")))
    assert set(contents("results/set-aside").values()) == {before[name] for name in kept}
    assert not Path(f"results/{CUT}.mask.png").exists()

    for name in (LEFT, RIGHT, OTHER):
        row = table("results")[name]
        expected = rf.examine(
            rf.read_image(name), mask=rf.read_mask(f"results/{name}.mask.png")
        ).measurements
        for trait in TRAIT_COLUMNS:
            value = getattr(expected, trait.name)
            assert row[trait.name] == (value if isinstance(value, str) else f"{value:.7g}")
    ran.clear()
    cli("segment", *OLD_MODEL, "manifest.csv", "-o", "results")
    assert {name for name, _ in ran} <= {CUT}


def test_a_run_on_part_keeps_the_other_rows_and_their_columns(cli):
    before = table("results")
    assert cli("segment", *OLD_MODEL, "photographs/a", "-o", "results").exit_code == 0
    after = table("results")
    assert [after[name]["status"] for name in (LEFT, RIGHT, OTHER)] == ["ok", "ok", "missing"]
    assert (after[LEFT]["patient"], after[LEFT]["pixel_size_um"]) == ("A", "26")
    # The photograph that is gone keeps every value, under another name if it was redefined.
    for name in ("density", "calibre_px", "tortuosity", "junctions", "patient"):
        assert before[OTHER][name] == (after[OTHER].get(name) or after[OTHER][f"{name}_v1"])


def test_no_column_holds_two_definitions(cli, monkeypatch):
    redefined = [
        replace(one, since=TRAITS_VERSION + 1 if one.name == "tortuosity" else 1)
        for one in ALL_COLUMNS
    ]
    monkeypatch.setattr("retina_filters.cohort.table.ALL_COLUMNS", redefined)
    monkeypatch.setattr("retina_filters.cohort.record.TRAITS_VERSION", TRAITS_VERSION + 1)
    before = table("results")[OTHER]
    cli("measure", "photographs/a", "-o", "results")
    row = table("results")[OTHER]
    assert (row["tortuosity"], row["tortuosity_v1"], row["density"]) == (
        "",
        before["tortuosity"],
        before["density"],
    )


def test_under_another_model_it_is_refused_or_redone(cli):
    edit = erase_rows(f"results/{RIGHT}.mask.png")
    before = contents("results")
    arguments = ("segment", "manifest.csv", *QUICK, "-o")
    assert "--redo-masks" in cli(*arguments, "results").stderr
    assert contents("results") == before
    cli(*arguments, "results", "--redo-masks")
    cli(*arguments, "clean")
    assert table("results")[LEFT] == table("clean")[LEFT]
    assert Path(f"results/{RIGHT}.mask.png").read_bytes() == edit


def test_its_report_needs_no_upgrade(cli):
    before = contents("results")
    assert cli("report", "results", "-o", "page.html").exit_code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert (page.count('data-view="Vessels"'), "Histogram of calibre_px" in page) == (3, True)
    release = json.loads(before["run.json"])["release"]
    assert f"processed with retina_filters {release}." in page
    assert "The traits follow that release" in page
    assert contents("results") == before


def test_a_folder_of_enhanced_pictures(cli):
    assert cli("enhance", "photographs/a", "-o", "enhanced").exit_code == 0
    assert column_of("status", "enhanced") == {"left.jpg": "ok", "right.jpg": "ok"}
