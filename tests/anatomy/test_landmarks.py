import math
from dataclasses import astuple

import cv2
import numpy as np
import pytest

import retina_filters as rf
from retina_filters.anatomy.disc import disc_circle
from retina_filters.models.loading import model_path
from retina_filters.photograph.sample import sample_photograph

DISC, FOVEA = (640, 225), (700, 710)  # in the sample photograph, model-labelled


@pytest.fixture(scope="module")
def full():
    return rf.read_image(sample_photograph())


@pytest.mark.parametrize(
    "change",
    [
        lambda img: img,
        lambda img: img[..., 1],
        lambda img: (img * [0.5, 0.9, 1]).astype(np.uint8),
        lambda img: cv2.GaussianBlur(img, (0, 0), 4),
    ],
    ids=["as it is", "grey", "tinted", "blurred"],
)
def test_the_sample_is_a_left_eye(full, change):
    found = rf.locate(change(full))
    assert math.dist(found.disc_center, DISC) < 25
    assert math.dist(found.fovea, FOVEA) < 45
    assert 170 < found.disc_diameter_px < 260
    assert found.disc.sum() == pytest.approx(math.pi * found.disc_diameter_px**2 / 4, rel=0.01)
    assert (found.side, rf.locate(change(full)[:, ::-1]).side) == ("left", "right")


def test_what_is_not_in_view_is_none(full):
    temporal = rf.locate(full[250:1150, 450:1250])
    assert (temporal.disc, temporal.disc_center, temporal.disc_diameter_px, temporal.side) == (
        None,
    ) * 4
    assert math.dist(temporal.fovea, np.subtract(FOVEA, (250, 450))) < 45
    nasal = rf.locate(full[280:1000, :560])
    assert nasal.fovea is None
    assert math.dist(nasal.disc_center, np.subtract(DISC, (280, 0))) < 25
    for shape in ((1, 1), (300, 300), (3, 900)):
        assert astuple(rf.locate(np.full(shape, 128, np.uint8))) == (None,) * 5


def in_a_wide_field(full):
    """The sample at 0.3 of its size, in the middle of 1,000 pixels of its own periphery."""
    ground = cv2.resize(full[150:1250, 750:1150], (1000, 1000), interpolation=cv2.INTER_AREA)
    middle = cv2.warpAffine(
        cv2.GaussianBlur(full, (0, 0), 1.5), np.array([[0.3, 0, 288], [0, 0.3, 288]]), (1000, 1000)
    )
    radius = np.hypot(*(np.indices((1000, 1000)) - 500))[..., None]
    share = np.clip((205 - radius) / 15, 0, 1)
    return ((middle * share + ground * (1 - share)) * (radius < 495)).astype(np.uint8)


def test_a_wide_field_has_the_landmarks_of_its_middle(full):
    img, whole = in_a_wide_field(full), rf.locate(full)
    found = rf.locate(img)
    assert math.dist(found.disc_center, np.multiply(DISC, 0.3) + 288) < 10
    assert found.disc_diameter_px == pytest.approx(0.3 * whole.disc_diameter_px, rel=0.15)
    assert math.dist(found.fovea, np.multiply(FOVEA, 0.3) + 288) < 15
    assert found.side == "left"
    assert math.dist(rf.examine(img, disc=found.disc).landmarks.fovea, found.fovea) < 3


@pytest.mark.parametrize("visible", [200, 130, 100])
def test_a_cut_disc_keeps_its_centre_and_diameter(visible):
    rows, columns = np.indices((400, 400))
    field = columns < 150 + visible - 50
    disc = (np.hypot(rows - 200, columns - 180) < 80) & field
    assert disc_circle(disc, field) == pytest.approx((200, 180, 160), abs=1)
    assert disc_circle(disc[:, : 100 + visible], field[:, : 100 + visible]) == pytest.approx(
        (200, 180, 160), abs=1
    )


def test_a_model_must_suit_its_task(photo):
    with pytest.raises(ValueError, match="got one for vessels"):
        rf.locate(photo, model=model_path(None))
    with pytest.raises(ValueError, match="got one for landmarks"):
        rf.segment(photo, model=model_path(None, "landmarks"))
    assert sum(model_path(None, task).stat().st_size for task in ("landmarks", "arteries")) < 5e6
