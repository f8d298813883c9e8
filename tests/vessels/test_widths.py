import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import images, masks, shapes
from helpers.vessels import across, angles, bar, photograph
from reference.widths import fit_width
from retina_filters import _core
from retina_filters.base.image_rule import as_photograph


def calibre(mask, img):
    return rf.measure(mask, fov=None, img=img).calibre_px


@given(angles, st.floats(6, 25), st.floats(0.8, 1.5), st.floats(0, 0.4), st.booleans())
def test_the_core_equals_the_reference(angle, width, blur, reflex, fits_blur):
    green, mask = photograph(angle, width, blur, reflex, noise=1), bar(angle, 1.2 * width)
    guesses = (1.2 * width, 1.1 * blur)
    site = np.array([[209.3, 210.1, np.sin(angle), np.cos(angle), *guesses]])
    (found,) = _core.fit_widths(as_photograph(green), mask, mask | True, site, 5, fits_blur, 1)
    expected = fit_width(green, 210.1 + 209.3j, np.exp(1j * angle), *guesses, 5, fits_blur)
    assert found["width"] == pytest.approx(expected[0], rel=0.005)
    assert found.item()[1:] == pytest.approx(expected[1:], rel=0.03)


@given(angles, st.floats(4, 30), st.floats(0.5, 1.5), st.floats(0, 0.3), st.floats(0, 3))
def test_a_drawn_vessel_under_a_mask_that_is_too_wide(angle, width, blur, reflex, noise):
    found = calibre(bar(angle, 1.3 * width), photograph(angle, width, blur, reflex, noise))
    assert found == pytest.approx(width, abs=0.3, rel=0.03)


@pytest.mark.parametrize("mask_width", [5, 8, 12, 20])
def test_the_masks_width_does_not_matter(mask_width):
    assert calibre(bar(0.5, mask_width), photograph(0.5, 12)) == pytest.approx(12, rel=0.03)


def test_the_photographs_blur_is_found_and_allowed_for():
    for blur in (1, 2, 4):
        found = rf.measure(bar(0.5, 23), fov=None, img=photograph(0.5, 20, blur, noise=1))
        assert (found.calibre_px, found.width_source) == (pytest.approx(20, rel=0.03), "photograph")
        assert found.graph.blur_px == pytest.approx(blur, abs=0.2)


def test_a_neighbour_is_not_taken_for_background():
    img = np.minimum(photograph(0, 10), np.roll(photograph(0, 10), 19, axis=0))
    assert calibre(bar(0, 10) | np.roll(bar(0, 10), 19, axis=0), img) == pytest.approx(10, abs=0.3)


def test_every_form_of_a_picture_gives_one_width():
    green, mask = photograph(1, 9), bar(1, 10)
    rgb = np.dstack([255 - green, green, green * 0])
    forms = (rgb, np.asfortranarray(rgb), green * np.uint16(257), green / 255)
    assert {calibre(mask, form) for form in forms} == {calibre(mask, green)}
    assert calibre(mask, 255 - green) == pytest.approx(9, abs=0.2)


def test_a_dip_under_one_8_bit_level_is_measured_at_16_bits():
    img = np.where(abs(across(0.5)) <= 5, 30000, 30100).astype(np.uint16)
    assert calibre(bar(0.5, 12), img) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(
    "img", [photograph(2, 10), photograph(0.5, 10, depth=0), np.zeros((420, 420), np.uint8)]
)
def test_a_vessel_that_the_photograph_does_not_show_has_no_width(img):
    assert np.isnan(calibre(bar(0.5, 10), img))


def test_a_photograph_of_another_size_is_refused():
    with pytest.raises(ValueError, match="mask"):
        calibre(bar(0, 5), photograph(0, 5)[1:])


@given(shapes(60, 60).flatmap(lambda shape: st.tuples(masks(shape), images(shape))))
def test_any_picture_is_measured_alike_by_any_number_of_threads(case):
    mask, img = case
    one, three = (rf.measure(mask, fov=None, img=img, threads=n).graph.points for n in (1, 3))
    assert one.tobytes() == three.tobytes()
    assert not (one["width_px"] <= 0).any()
