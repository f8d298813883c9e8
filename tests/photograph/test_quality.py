import cv2
import numpy as np
import pytest
from skimage import data

import retina_filters as rf


def test_a_good_photograph_has_no_flag(photo):
    rating = rf.quality(photo)
    assert (rating.flags, rating.visible_field) == (frozenset(), 1)
    assert rf.quality(photo // 2).exposure == pytest.approx(rating.exposure / 2, abs=0.01)
    assert rf.quality(cv2.GaussianBlur(photo, (0, 0), 1)).sharpness < 0.7 * rating.sharpness


@pytest.mark.parametrize(
    "spoil",
    [
        lambda img: cv2.GaussianBlur(img, (0, 0), 4),
        lambda img: img // 30,
        lambda img: cv2.convertScaleAbs(img, alpha=4),
        lambda img: (img * np.interp(np.arange(470), [200, 300], [0.01, 1])[:, None]).astype(
            np.uint8
        ),
    ],
    ids=["blurred", "black", "burnt out", "half in shadow"],
)
def test_spoilt_photographs_are_flagged_but_still_segmented(photo, spoil):
    found = rf.segment(spoil(photo))
    assert "ungradable" in found.flags
    assert found.mask.shape == photo.shape[:2]


@pytest.mark.parametrize("name", ["astronaut", "camera", "coffee", "page", "rocket", "grass"])
def test_other_pictures_are_no_fundus(name):
    assert "not_fundus" in rf.quality(getattr(data, name)()).flags


def test_a_notebook_shows_the_overlay(photo):
    found = rf.segment(photo)
    shown = cv2.imdecode(np.frombuffer(found._repr_png_(), np.uint8), cv2.IMREAD_COLOR_RGB)
    assert np.array_equal(shown, rf.overlay(photo, found.mask))
