import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import retina_filters as rf
from helpers.awkward import KINDS, iou
from helpers.strategies import generators, images, shapes
from reference.fov import by_log


@st.composite
def apertures(draw):
    """A textured ellipse on black, perhaps cut by the frame, and its centre and radii."""
    height = draw(st.integers(150, 420))
    width = round(height * draw(st.floats(1, 1.5)))
    centre = [side * draw(st.floats(0.45, 0.55)) for side in (height, width)]
    radius = height * draw(st.floats(0.3, 0.56))
    radii = (radius, radius * draw(st.sampled_from([1, 0.75, 1.2])))
    y, x = np.indices((height, width))
    inside = np.hypot((y - centre[0]) / radii[0], (x - centre[1]) / radii[1]) <= 1
    texture = draw(generators).normal(1, 0.03, (height, width, 1))
    return (inside[..., None] * texture * (200, 100, 40)).astype(np.uint8), inside, centre, radii


@given(apertures())
def test_finds_a_drawn_ellipse(aperture):
    img, inside, centre, radii = aperture
    fov = rf.detect_fov(img)
    assert fov.status == "ok"
    assert iou(fov.mask, inside) > 0.99
    assert fov.center == pytest.approx(centre, abs=1)
    assert fov.radius == pytest.approx(max(radii), rel=0.01)


@given(apertures())
def test_log_recipe_matches_reference(simd, aperture):
    img = aperture[0]
    # A response within rounding of the threshold may fall either way.
    assert np.count_nonzero(rf.detect_fov(img, "log").mask != by_log(img)) <= 3


@given(shapes(60, 300).flatmap(images), st.sampled_from(["auto", "log"]))
def test_any_picture_gets_an_answer(img, method):
    fov = rf.detect_fov(img, method)
    assert fov.mask.shape == img.shape
    assert fov.mask.all() == (fov.status == "no_border")
    assert fov.mask.any() or (method == "log" and fov.status == "doubtful")


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_photographs(photo, kind):
    img = cv2.resize(photo, (700, 700))
    img, truth = KINDS[kind](img, img[..., 0] > 50)
    assert iou(rf.detect_fov(img).mask, truth) > 0.96


@pytest.mark.parametrize("size", [48, 224])
@pytest.mark.parametrize("channels", [slice(None), 1])
def test_a_crop_has_no_border(photo, size, channels):
    for corner in range(85, 385 - size, 19):
        fov = rf.detect_fov(photo[corner : corner + size, corner : corner + size, channels])
        assert fov.status == "no_border"
        assert fov.mask.all()


def test_an_aperture_of_no_known_shape_is_doubtful(photo):
    triangle = cv2.fillPoly(
        np.zeros((470, 470), np.uint8), [np.array([[235, 20], [50, 340], [420, 340]])], 1
    )
    fov = rf.detect_fov(photo * triangle[..., None])
    assert fov.status == "doubtful"
    assert iou(fov.mask, triangle > 0) > 0.93


def test_a_gap_in_the_border_defeats_only_the_papers_recipe(photo):
    img, truth = KINDS["soft_shadow"](photo, photo[..., 0] > 50)
    assert rf.detect_fov(img, "log").status == "doubtful"
    assert iou(rf.detect_fov(img).mask, truth) > 0.98


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("bars", [[(400, 412)], [(380, 450), (0, 12)]])
def test_a_dim_field_stops_short_of_white_bars(photo, turns, bars):
    core = np.ones((240, 300), np.uint8)
    core[60:-60, 60:-60] = 0
    margins = [(90, 95), (50, 100)]
    field = np.pad(ndimage.distance_transform_edt(core) <= 60, margins)
    frame = np.pad(photo[120:360, 90:390] // 3, [*margins, (0, 0)]) * field[..., None]
    for left, right in bars:
        frame[88:333, left:right] = 255
    assert iou(rf.detect_fov(np.rot90(frame, turns)).mask, np.rot90(field, turns)) > 0.97
