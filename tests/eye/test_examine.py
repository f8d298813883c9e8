"""Each layer that `examine` is given replaces the step that would make it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import retina_filters as rf
from helpers.paths import STORED
from retina_filters.models.loading import model_path

UPPER = np.arange(470)[:, None] < 200


@pytest.fixture(scope="module")
def eye(photo):
    return rf.examine(photo)


@pytest.mark.parametrize(
    "names", ["mask", "artery vein", "disc", "fovea", "side", "mask artery vein disc"]
)
def test_its_own_layers_give_the_same_row(photo, eye, names):
    own = {"mask": eye.segmentation.mask, "artery": eye.artery, "vein": eye.vein}
    own |= {name: getattr(eye.landmarks, name) for name in ("disc", "fovea", "side")}
    row = rf.examine(photo, **{name: own[name] for name in names.split()}).to_dict()
    assert row.pop("mask_source") == ("given" if "mask" in names else "model")
    assert row == pytest.approx({name: eye.to_dict()[name] for name in row}, nan_ok=True, abs=0)


def test_given_classes_are_measured_and_cut_to_a_given_mask(photo, eye):
    swapped = rf.examine(photo, artery=eye.vein, vein=eye.artery).measurements
    assert swapped.artery_calibre_px == eye.measurements.vein_calibre_px
    cut = rf.examine(photo, mask=eye.segmentation.mask & ~UPPER, artery=eye.artery, vein=eye.vein)
    assert np.array_equal(cut.artery, eye.artery & ~UPPER)
    assert (
        cut.measurements.artery_density + cut.measurements.vein_density <= cut.measurements.density
    )


def test_a_given_vessel_that_the_model_missed_is_added_and_a_wider_outline_is_not(photo, eye):
    wider = (
        cv2.dilate(eye.artery.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
        > 0
    )
    assert rf.examine(photo, artery=wider, vein=eye.vein).mask_source == "model"
    missed = np.zeros_like(wider)
    missed[232:235, 215:260] = True  # across the fovea
    found = rf.examine(photo, artery=eye.artery | missed, vein=eye.vein & ~missed)
    assert found.mask_source == "edited"
    assert np.array_equal(found.segmentation.mask, eye.segmentation.mask | missed)
    assert found.artery[missed].all()


def test_the_side_follows_the_disc_and_the_fovea(photo, eye):
    assert eye.landmarks.side == "left"
    assert rf.examine(photo, disc=eye.landmarks.disc[:, ::-1]).landmarks.side == "right"
    moved = rf.examine(photo, fovea=(205, 5)).landmarks
    assert (moved.fovea, moved.side) == ((205, 5), "right")
    blank = rf.examine(photo, disc=np.zeros((470, 470), bool))
    assert (blank.landmarks.side, "disc is not in view" in blank.measurements.anatomy_reason) == (
        None,
        True,
    )


def test_a_side_that_the_picture_contradicts_stands_and_is_flagged(photo, eye):
    found = rf.examine(photo, side="right")
    assert (found.landmarks.side, found.flags - eye.flags) == ("right", {"side_conflict"})
    assert "side_conflict" in found.to_dict()["flags"]


def test_each_model_is_used(photo, eye):
    old = STORED / "0.2.0/unet.rfmodel"
    assert np.array_equal(
        rf.examine(photo, model=old).segmentation.mask, rf.segment(photo, model=old).mask
    )
    for task, name in (("arteries", "artery_model"), ("landmarks", "landmark_model")):
        shipped = rf.load_model(model_path(None, task))
        other = replace(shipped, preparation=replace(shipped.preparation, diameter=352))
        assert rf.examine(photo, **{name: other}).to_dict()["avr"] != eye.measurements.avr


def test_vessels_only_leaves_out_the_anatomy(photo):
    found = rf.examine(photo, method="kmeans", vessels_only=True)
    assert np.array_equal(found.segmentation.mask, rf.segment(photo, "kmeans").mask)
    assert (found.artery, found.landmarks.disc, found.measurements.density > 0) == (
        None,
        None,
        True,
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"artery": UPPER & UPPER.T}, "both artery and vein"),
        ({"disc": np.ones((470, 470), bool)}, "must be the optic disc"),
        ({"fovea": (1, 2, 3)}, "a row and a column"),
        ({"fovea": (100, 900)}, "fovea's column"),
        ({"side": "OD"}, "'left', 'right'"),
        ({"fovea": (1, 2), "vessels_only": True}, "does not go with vessels_only"),
        ({"artery_model": model_path(None, "landmarks")}, "got one for landmarks"),
    ],
)
def test_a_wrong_layer_is_named(photo, options, words):
    with pytest.raises(ValueError, match=words):
        rf.examine(photo, **options)
