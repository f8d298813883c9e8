"""The disc and the classes as layers: saved as pictures that can be corrected, or given."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import retina_filters as rf
from helpers.cohorts import BLUE, RED, erase_rows, table
from retina_filters.files.write import encode_image, write_image
from retina_filters.models.loading import model_path


@pytest.fixture
def run(tmp_path, monkeypatch, photo, ran):
    monkeypatch.chdir(tmp_path)
    write_image(Path("in/a.png"), photo)

    def run_cohort(inputs="in", folder="out", **options):
        ran.clear()
        return rf.run_cohort(inputs, folder, threads=1, **options).rows[0]

    return run_cohort


def swap_classes(source, target):
    write_image(Path(target), rf.read_image(source)[..., ::-1].copy())


def test_an_angiograms_polarity_is_recorded(run, photo):
    assert run()["polarity"] == "dark"
    write_image(Path("in/a.png"), (255 - photo[..., 1]) * rf.detect_fov(photo).mask)
    row = run()
    assert (row["polarity"], "angiogram" in row["anatomy_reason"]) == ("bright", True)


def test_the_pictures_hold_what_examine_finds(run, photo):
    row, found = run(), rf.examine(photo, threads=1)
    picture = rf.read_image("out/a.png.av.png")
    assert np.array_equal((picture == RED).all(axis=2), found.artery)
    assert np.array_equal((picture == BLUE).all(axis=2), found.vein)
    assert np.array_equal(picture.any(axis=2), found.segmentation.mask)
    assert np.array_equal(rf.read_mask("out/a.png.disc.png"), found.landmarks.disc)
    assert [row[name] for name in ("side", "side_source", "av_source", "disc_source")] == [
        "left",
        "model",
        "model",
        "model",
    ]
    assert Path("out/a.png.overlay.jpg").read_bytes() == encode_image(found.preview(), ".jpg")


def test_corrected_pictures_are_kept_and_measured(run, ran):
    before = run()
    swap_classes("out/a.png.av.png", "out/a.png.av.png")
    write_image(Path("out/a.png.disc.png"), np.roll(rf.read_mask("out/a.png.disc.png"), 5, axis=0))
    after = run(vessels_only=True)
    assert ran == [("a.png", "row")]
    assert (after["av_source"], after["disc_source"]) == ("edited", "edited")
    assert (after["artery_density"], after["vein_density"]) == (
        before["vein_density"],
        before["artery_density"],
    )
    assert after["disc_row"] == pytest.approx(before["disc_row"] + 5)


def test_the_classes_follow_a_corrected_mask(run, ran):
    run()
    erase_rows("out/a.png.mask.png")
    assert run()["av_source"] == "model"
    assert ran == [("a.png", "row")]
    assert not rf.read_image("out/a.png.av.png")[:150].any()


@pytest.mark.parametrize(("command", "mask_source"), [("segment", "model"), ("measure", "given")])
def test_a_manifest_brings_them_from_another_tool(run, command, mask_source):
    ours = run()
    swap_classes("out/a.png.av.png", "theirs.png")
    Path("list.csv").write_text("file,av,disc\nin/a.png,theirs.png,out/a.png.disc.png\n")
    row = run("list.csv", "other", command=command)
    assert (row["mask_source"], row["av_source"], row["disc_source"]) == (
        mask_source,
        "given",
        "given",
    )
    assert (row["artery_calibre_px"], row["disc_diameter_px"]) == (
        ours["vein_calibre_px"],
        ours["disc_diameter_px"],
    )
    Path("list.csv").write_text("file,mask,av\nin/a.png,theirs.png,out/a.png.mask.png\n")
    assert "arteries must be red" in run("list.csv", "other", command=command)["reason"]


def test_vessels_only_leaves_them_out_until_they_are_wanted(run, ran):
    assert "avr" not in run(vessels_only=True)
    assert not list(Path("out").glob("*.av.png"))
    run()
    assert "segmentation" not in {stage for _, stage in ran}
    run(folder="clean")
    assert table() == table("clean")


def test_a_grey_photograph_keeps_its_reason_when_it_is_measured_again(run, photo):
    write_image(Path("in/a.png"), photo[..., 1].copy())
    assert "grey" in run()["anatomy_reason"]
    Path("out/a.png.disc.png").write_bytes(encode_image(np.zeros((470, 470), np.uint8), ".tif"))
    assert "grey" in run()["anatomy_reason"]


def test_a_folder_never_mixes_anatomy_models(run, ran):
    run()
    replace(rf.load_model(model_path(None, "arteries")), training_images={}).save("other.rfmodel")
    with pytest.raises(ValueError, match="another model for arteries"):
        run(artery_model="other.rfmodel")
    run(artery_model="other.rfmodel", redo_masks=True)
    assert ran == [("a.png", "row")]
    with pytest.raises(ValueError, match="got one for arteries"):
        run(landmark_model="other.rfmodel")
