"""Result folders of format 2, which 0.3.0 wrote."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import retina_filters as rf
from helpers.cohorts import BLACK, RED, WHITE, contents, paint, picture, table, where
from helpers.paths import STORED
from retina_filters import _core
from retina_filters.files.content import digest

SOURCES = {
    "plain": ["model", "model", "model"],
    "mask": ["edited", "model", "model"],
    "av": ["model", "edited", "model"],
    "disc": ["model", "model", "edited"],
    "saved": ["model", "model", "model"],
    "given": ["given", "model", "model"],
}
UPPER = np.indices((400, 400))[0] < 120


@pytest.fixture(autouse=True)
def old_study(tmp_path, monkeypatch, ran):
    shutil.copytree(STORED / "0.3.0/study", tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    if "avx2" not in _core.simd_targets():
        pytest.skip("the folder was made with AVX2, and other targets differ in a few pixels")
    before = _core.simd_target()
    _core.set_simd_target("avx2")
    yield
    _core.set_simd_target(before)


@pytest.mark.parametrize("command", ["segment", "measure"])
def test_it_opens_whole(cli, ran, command):
    before, files = table("results"), contents("results")
    assert cli(command, "manifest.csv", "-o", "results").exit_code == 1
    after = table("results")
    assert [name for name, step in ran if step == "segmentation"] == []
    for name, sources in SOURCES.items():
        row = after[f"photographs/{name}.jpg"]
        assert [row[f"{layer}_source"] for layer in ("mask", "av", "disc")] == sources
    assert after.pop("photographs/cut.jpg")["status"] == "failed"
    for name, row in after.items():
        old = {key: cell for key, cell in before[name].items() if not key.endswith("_source")}
        assert old.items() <= row.items()
    for name in files:
        if name.endswith(".png"):
            assert Path("results", name).read_bytes() == files[name]
    kept = {files[name] for name in ("results.csv", "journal.jsonl", "run.json")}
    assert set(contents("results/set-aside").values()) == kept
    assert json.loads(Path("results/run.json").read_text())["format_version"] == 3


def test_its_report_needs_no_upgrade(cli):
    before = contents("results")
    assert cli("report", "results", "-o", "page.html").exit_code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Of 8 images, we included 6" in page
    assert page.count('data-view="Anatomy"') == 6
    assert contents("results") == before


def test_edits_that_it_never_saw_are_taken_in(cli):
    stem = "results/photographs"
    masks = {name: where(f"{stem}/{name}.jpg.mask.png", WHITE) for name in ("plain", "av")}
    paint(f"{stem}/plain.jpg.av.png", np.s_[198:201, 180:220], RED)
    masks["plain"][198:201, 180:220] = True
    paint(f"{stem}/av.jpg.mask.png", UPPER, BLACK)
    masks["av"] &= ~UPPER
    cli("measure", "manifest.csv", "-o", "results")
    for name, mask in masks.items():
        assert np.array_equal(where(f"{stem}/{name}.jpg.mask.png", WHITE), mask)
        assert np.array_equal(picture(f"{stem}/{name}.jpg.av.png").any(axis=2), mask)


def test_a_new_model_replaces_only_the_models_masks(cli):
    before = contents("results")
    cli("segment", "manifest.csv", "--threshold", 0.3, "--redo-masks", "-o", "results")
    after = contents("results")
    names = {name: f"photographs/{name}.jpg.mask.png" for name in SOURCES}
    assert {name for name in names if after[names[name]] == before[names[name]]} == {
        "mask",
        "given",
    }
    assert table("results")["photographs/gone.jpg"]["density"] == ""


def test_a_row_can_be_taken_out_of_its_manifest(cli):
    lines = Path("manifest.csv").read_text().splitlines()
    Path("manifest.csv").write_text("\n".join(line for line in lines if "plain" not in line))
    cli("measure", "manifest.csv", "-o", "results")
    assert table("results")["photographs/plain.jpg"]["status"] == "excluded"


def test_what_its_last_run_left_half_done_is_no_edit(cli):
    path = Path("results/photographs/plain.jpg.mask.png")
    begun = {
        "name": "photographs/plain.jpg",
        "writing": {".mask.png": digest(paint(path, UPPER, BLACK))},
    }
    with Path("results/journal.jsonl").open("a") as journal:
        journal.write("\n" + json.dumps(begun))
    cli("segment", "manifest.csv", "-o", "results")
    assert table("results")["photographs/plain.jpg"]["mask_source"] == "model"


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("enhanced", {"command": "enhance"}),
        ("extras", {"command": "measure", "vessels_only": True, "overlays": False}),
    ],
)
def test_its_other_outputs_stay(folder, options):
    before = contents(folder)
    assert rf.run_cohort("photographs/plain.jpg", folder, **options).statuses == ["ok"]
    for name in before:
        if name.endswith(".png"):
            np.testing.assert_allclose(
                rf.read_image(Path(folder, name)),
                rf.read_image(STORED / "0.3.0/study" / folder / name),
                atol=1,
            )
    assert len(contents(f"{folder}/set-aside")) == 3
