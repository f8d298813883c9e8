import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from helpers.strategies import generators, images, masks, shapes
from reference.contrast import log_contrast
from reference.resample import resample
from retina_filters import _core
from retina_filters.base.image_rule import Photograph
from retina_filters.base.resample import resample_plane
from retina_filters.models.preparation import ColourPreparation


@given(st.data(), shapes(), shapes())
def test_resampling_matches_reference(simd, source, shape, new_shape):
    top, left = (source.draw(st.integers(0, side - 1)) for side in shape)
    box, inside = (top, left, *shape), np.s_[top:, left:]

    rgb = source.draw(images((*shape, 3), [np.uint8, np.uint16]))
    levels = resample(rgb[inside], new_shape) * (65535 // np.iinfo(rgb.dtype).max)
    found = _core.resample_photograph(Photograph(rgb, False), box, new_shape, 2)
    np.testing.assert_allclose(found, levels.clip(0, 65535), atol=0.6)

    mask = source.draw(masks(shape))
    share = resample(mask[inside], new_shape)
    np.testing.assert_allclose(resample_plane(mask, box, new_shape, 2), share, atol=1e-5)
    decided = abs(share - 0.5) > 1e-5
    assert np.array_equal(
        _core.resample_mask(mask, box, new_shape, 2)[decided], share[decided] > 0.5
    )


@given(st.data(), shapes(100))
def test_contrast_matches_reference(source, shape):
    rgb, mask = source.draw(images((*shape, 3), [np.uint16])), source.draw(masks(shape))
    np.testing.assert_allclose(_core.log_contrast(rgb, mask, 2), log_contrast(rgb, mask), atol=2e-3)


@given(st.data(), shapes(100))
def test_grey_contrast_matches_reference(source, shape):
    rgb, mask = source.draw(images((*shape, 3), [np.uint16])), source.draw(masks(shape))
    weights = (0.25, 0.625, 0.125)  # exact in binary, so that both round alike
    grey = (rgb @ weights + 0.5).astype(np.uint16)[..., None]
    np.testing.assert_allclose(
        _core.grey_log_contrast(rgb, weights, mask, 2), log_contrast(grey, mask)[0], atol=2e-3
    )


def test_a_field_is_scaled_to_the_working_size_but_a_patch_is_not():
    field = np.hypot(*(np.indices((300, 400)) - 149.5)) < 100
    assert ColourPreparation().placement(field) == ((50, 50, 250, 250), (1024, 1024))
    assert ColourPreparation(diameter=100).placement(field, 1.25)[1] == (125, 125)
    assert ColourPreparation(diameter=180).placement(field, 1.25)[1] == (200, 200)
    assert ColourPreparation().placement(np.ones((50, 100), bool))[1] == (80, 160)


@pytest.mark.parametrize(("across", "expected"), [(448, 2 * np.log(2)), (920, 0), (2000, 0)])
def test_the_network_is_told_how_coarse_a_photograph_is(across, expected):
    field = np.hypot(*(np.indices((across, across)) - (across - 1) / 2)) < across / 2
    prepared = ColourPreparation().prepare(Photograph(field * np.uint8(99), False), field, 2)
    assert np.unique(prepared.inputs[..., 4]).max() == pytest.approx(expected)


@given(shapes().flatmap(masks), generators, st.integers(0, 9))
def test_a_map_is_clipped_and_cut_as_numpy_does(simd, field, random, min_area):
    values = random.uniform(-0.3, 1.3, field.shape).astype(np.float32)
    expected = values.clip(0, 1) * field
    _core.clip_inside(values, field, 2)
    assert np.array_equal(values, expected)
    labels, _ = ndimage.label(expected > 0.75, np.ones((3, 3)))
    is_kept = (labels > 0) & (np.bincount(labels.ravel())[labels] >= min_area)
    assert np.array_equal(_core.threshold_map(values, 0.75, min_area, 2), is_kept)
    assert np.array_equal(values, np.where((labels > 0) & ~is_kept, 0.75, expected))


def test_all_targets_resample_to_the_same_levels(photo, simd):
    def resampled(pixels):
        return _core.resample_photograph(Photograph(pixels, False), (3, 5, 460, 450), (333, 700), 2)

    found = resampled(photo)
    _core.set_simd_target("baseline")
    assert np.array_equal(found, resampled(photo * np.uint16(257)))
