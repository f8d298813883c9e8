import math

import cv2
import numpy as np
import pytest
from skimage import data

import retina_filters as rf
from retina_filters.files.write import write_image
from retina_filters.photograph.sample import sample_photograph


@pytest.fixture(scope="module")
def full():
    return cv2.resize(rf.read_image(sample_photograph()), (900, 900), interpolation=cv2.INTER_AREA)


def blurred(img, amount):
    return cv2.GaussianBlur(img, (0, 0), 2 * amount)


def hazy(img, amount):
    inside = rf.detect_fov(img).mask
    veil = img[inside].mean(axis=0) * inside[..., None]
    return (img + 0.28 * amount * (veil - img)).astype(np.uint8)


def shadowed(img, amount):
    edge = 0.25 * amount * len(img)
    return (
        img * np.interp(np.arange(len(img)), [edge - 40, edge + 40], [0.03, 1])[:, None]
    ).astype(np.uint8)


def compressed(img, amount):
    quality = [cv2.IMWRITE_JPEG_QUALITY, [25, 10, 4][amount - 1]]
    return cv2.imdecode(cv2.imencode(".jpg", img[..., ::-1], quality)[1], cv2.IMREAD_COLOR_RGB)


def test_a_good_photograph_has_no_flag(photo):
    rating = rf.quality(photo)
    assert (rating.flags, rating.visible_field) == (frozenset(), 1)
    assert math.isnan(rating.quality_score)
    assert rf.quality(photo // 2).exposure == pytest.approx(rating.exposure / 2, abs=0.01)
    assert rf.quality(cv2.GaussianBlur(photo, (0, 0), 1)).sharpness < 0.7 * rating.sharpness
    eye = rf.examine(photo)
    assert (eye.status, eye.reason, eye.flags) == ("ok", "", frozenset())
    assert rf.quality(photo, mask=eye.segmentation.mask) == eye.segmentation.quality


@pytest.mark.parametrize("spoil", [blurred, hazy, shadowed, compressed])
def test_the_score_falls_steadily(full, spoil):
    copies = [full, *(spoil(full, amount) for amount in (1, 2, 3))]
    scores = [rf.segment(copy).quality.quality_score for copy in copies]
    assert 0.8 < scores[0] <= 1
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < 0.8 * scores[0]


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


def test_what_is_measurable_but_doubtful_is_flagged(full):
    vessels = rf.segment(full).mask
    for flag, eye in {
        "blurred": rf.examine(blurred(full, 2)),
        "thumbnail": rf.examine(full[::4, ::4]),
        "lost_tree": rf.examine(full, mask=vessels & (np.arange(900) < 400)),
        "wide_field": rf.examine(full, mask=rf.skeletonize(vessels)),
    }.items():
        assert (eye.status, flag in eye.flags) == ("ok", True), flag


@pytest.mark.parametrize("name", ["astronaut", "camera", "coffee", "page", "rocket", "grass"])
def test_other_pictures_are_no_fundus(name):
    picture = getattr(data, name)()
    assert "not_fundus" in rf.quality(picture).flags
    eye = rf.examine(picture)
    assert (eye.status, eye.measurements, eye.to_dict()["density"]) == ("rejected", None, None)
    assert eye.segmentation.mask.shape == picture.shape[:2]


def test_a_failed_exposure_is_rejected(photo):
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(24, 9, photo.shape[:2]), (0, 0), 2)
    corner = np.exp(-(np.hypot(*(np.indices(photo.shape[:2]) - 90)) ** 2) / 70**2)
    picture = (grain[..., None] + 0.3 * corner[..., None] * photo) * rf.detect_fov(photo).mask[
        ..., None
    ]
    assert "almost no" in rf.examine(picture.astype(np.uint8)).reason


def test_bgr_is_named(photo):
    assert "bgr" in rf.quality(photo[..., ::-1]).flags
    assert "BGR" in rf.examine(photo[..., ::-1]).reason


def on_a_page(*eyes, colour=255):
    page = np.full((1500, 1100, 3), colour, np.uint8)
    for index, eye in enumerate(eyes):
        page[400:870, 50 + 520 * index : 520 + 520 * index] = eye
    return page


PAIRS = {
    "side by side": lambda eye: np.hstack([eye, eye[:, ::-1]]),
    "one above the other": lambda eye: np.vstack([eye, eye]),
    "grey": lambda eye: np.hstack([eye, eye])[..., 1],
    "on a page": lambda eye: on_a_page(eye, eye[:, ::-1]),
    "on a tinted page": lambda eye: on_a_page(eye, eye, colour=(200, 210, 230)),
    "unequal": lambda eye: np.hstack([eye, np.pad(eye[::2, ::2], [(100, 135), (20, 20), (0, 0)])]),
    "stereo halves": lambda eye: np.hstack([eye[:, 20:240], eye[:, 30:250]]),
    "stereo crops": lambda eye: np.hstack([eye[90:380, 70:330], eye[90:380, 80:340]]),
}


@pytest.mark.parametrize("name", PAIRS)
def test_two_eyes_are_rejected(photo, name):
    assert "two_eyes" in rf.quality(PAIRS[name](photo)).flags
    assert rf.examine(PAIRS[name](photo)).status == "rejected"


def test_one_eye_is_not_taken_for_two(photo):
    band = np.interp(abs(np.arange(470) - 235), [10, 70], [0.02, 1])[:, None]
    for picture in (on_a_page(photo), (photo * band).astype(np.uint8), photo[170:300, 30:440]):
        assert "two_eyes" not in rf.quality(picture).flags
    assert rf.examine(on_a_page(photo)).status == "ok"


def test_a_rejected_row_has_a_mask_and_no_traits(tmp_path, photo):
    write_image(tmp_path / "in/pair.png", PAIRS["side by side"](photo))
    (row,) = rf.run_cohort(tmp_path / "in", tmp_path / "out", pixel_size_um=9).rows
    assert (row["status"], row["density"], row["calibre_um"]) == ("rejected", None, None)
    assert "two eyes" in row["reason"]
    assert rf.read_mask(tmp_path / "out/pair.png.mask.png").any()


def test_a_notebook_shows_the_overlay(photo):
    found = rf.segment(photo)
    shown = cv2.imdecode(np.frombuffer(found._repr_png_(), np.uint8), cv2.IMREAD_COLOR_RGB)
    assert np.array_equal(shown, rf.overlay(photo, found.mask))
