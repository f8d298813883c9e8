import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import retina_filters as rf
from helpers.strategies import generators, images, masks, shapes
from reference import enhance as reference
from retina_filters import _core
from retina_filters.base.grey import GREEN, LUMA
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import dilate
from retina_filters.filters.sizes import bank_for, default_sizes
from retina_filters.photograph.extent import growth_for

PAPER = rf.dolph_chebyshev_bank(np.linspace(1, 3, 5))
RIPPLED = rf.dolph_chebyshev_bank([7], angles=3)


@given(st.data(), shapes(), st.sampled_from([LUMA, GREEN, (0.1, 0.7, 0.2)]))
def test_grey_matches_reference(simd, source, shape, weights):
    rgb = source.draw(images((*shape, 3), [np.uint8, np.uint16]))
    for pixels in (rgb, np.asfortranarray(rgb)):
        grey = _core.to_grey(Photograph(pixels, False), weights, 2)
        assert np.array_equal(grey, reference.to_grey(rgb, weights))


@given(st.data(), shapes(), st.integers(0, 4), st.integers(0, 9))
def test_surround_matches_reference(source, shape, trim, reach):
    grey, mask = source.draw(images(shape, [np.uint8])), source.draw(masks(shape))
    expected = reference.fill_surround(grey, mask, trim, reach)
    assert np.array_equal(_core.fill_surround(grey, mask, trim, reach, 1), expected)


@given(generators, st.integers(0, 1), st.integers(1, 6), st.integers(2, 4))
def test_a_surround_that_grows_in_bands_has_no_seams(random, trim, reach, threads):
    grey = random.integers(256, size=(200, 12), dtype=np.uint8)
    mask = dilate(random.random(grey.shape) < 0.01, 2)
    expected = reference.fill_surround(grey, mask, trim, reach)
    assert np.array_equal(_core.fill_surround(grey, mask, trim, reach, threads), expected)


@given(st.data(), shapes(), st.sampled_from([(LUMA, None), (GREEN, PAPER), (GREEN, RIPPLED)]))
def test_whole_enhancement_matches_reference(simd, source, shape, recipe):
    rgb, mask = source.draw(images((*shape, 3), [np.uint8])), source.draw(masks(shape))
    weights, bank = recipe
    options = {"bank": bank} if bank else {"preset": "stare"}
    expected = reference.response_and_enhanced(rgb, mask, weights, (bank or PAPER).kernels, 1)
    for function, wanted in zip((rf.vessel_response, rf.enhance), expected, strict=True):
        result = function(rgb, fov=mask, **options)
        assert result.dtype == np.float32
        np.testing.assert_allclose(result, wanted, atol=1e-5)
        assert not result[~mask].any()


@pytest.mark.parametrize("surround", [0, 255])
def test_the_rim_is_no_vessel(surround):
    disc = np.hypot(*(np.indices((600, 640)) - 305)) < 280
    flat = ndimage.gaussian_filter(np.where(disc, 120.0, surround), 0.7).round().astype(np.uint8)
    assert abs(rf.vessel_response(flat)).max() < 0.015


def test_what_lies_outside_the_field_does_not_matter(photo):
    mask = rf.detect_fov(photo).mask
    repainted = np.where(mask[..., None], photo, np.uint8(200))
    assert np.array_equal(rf.enhance(repainted, fov=mask), rf.enhance(photo))


def test_bright_vessels_inverts(photo):
    fov = rf.detect_fov(photo)
    angiogram = 255 - photo[..., 1]
    assert np.array_equal(rf.enhance(angiogram, fov=fov, bright_vessels=True), rf.enhance(photo))


def test_bits_do_not_depend_on_threads(photo):
    assert np.array_equal(rf.enhance(photo, threads=1), rf.enhance(photo, threads=5))


def test_hrf_preset_is_the_papers_bank(photo):
    bank = rf.dolph_chebyshev_bank(np.linspace(5, 9, 7), 51, 33)
    grey = photo[..., 1]
    assert np.array_equal(rf.enhance(grey, preset="hrf"), rf.enhance(grey, bank=bank))


@pytest.mark.parametrize("diameter", [1, 224, 600, 650, 920, 3260, 12000, 65535])
def test_every_default_bank_takes_the_fast_path(diameter):
    assert bank_for(default_sizes(growth_for(diameter))).is_two_level


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"preset": "chase"}, ValueError, "preset must be one of"),
        ({"preset": "hrf", "bank": PAPER}, ValueError, "not both"),
        ({"fov": np.ones((4, 4), bool)}, ValueError, "fov must have shape"),
        ({"fov": np.zeros((470, 470), bool)}, ValueError, "fov is empty"),
        ({"bright_vessels": "no"}, TypeError, "bright_vessels"),
        ({"threads": 0}, ValueError, "threads"),
    ],
)
def test_refusals(photo, options, error, message):
    with pytest.raises(error, match=message):
        rf.enhance(photo, **options)
