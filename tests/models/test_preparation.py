import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, special

import retina_filters as rf
from helpers.strategies import generators, images, masks, shapes
from reference.contrast import log_contrast
from reference.resample import resample
from retina_filters import _core
from retina_filters.base.image_rule import Photograph
from retina_filters.base.resample import resample_plane
from retina_filters.models.field_preparation import ColourPreparation, ContrastPreparation
from retina_filters.models.inference import sigmoid
from retina_filters.photograph.extent import extent_of


@given(st.data(), shapes(), shapes())
def test_resampling_matches_reference(simd, source, shape, new_shape):
    top, left = (source.draw(st.integers(0, side - 1)) for side in shape)
    box, inside = (top, left, *shape), np.s_[top:, left:]

    rgb = source.draw(images((*shape, 3), [np.uint8, np.uint16]))
    levels = resample(rgb[inside], new_shape) * (65535 // np.iinfo(rgb.dtype).max)
    found = _core.resample_photograph(Photograph(rgb, False), box, new_shape, 2)
    np.testing.assert_allclose(found, levels.clip(0, 65535), atol=0.6)

    weights = (0.2, 0.7, 0.1)
    found = _core.resample_grey(Photograph(rgb, False), weights, box, new_shape, 2)
    np.testing.assert_allclose(found, (levels @ weights).clip(0, 65535), atol=0.6)

    mask = source.draw(masks(shape))
    share = resample(mask[inside], new_shape)
    np.testing.assert_allclose(resample_plane(mask, box, new_shape, 2), share, atol=1e-5)
    decided = abs(share - 0.5) > 1e-5
    assert np.array_equal(
        _core.resample_mask(mask, box, new_shape, 2)[decided], share[decided] > 0.5
    )


@given(st.data(), shapes(100), st.sampled_from([1, 3]))
def test_contrast_matches_reference(source, shape, channels):
    levels, mask = source.draw(images((*shape, channels), [np.uint16])), source.draw(masks(shape))
    planes = np.full((channels, *shape), np.nan, np.float32)
    _core.log_contrast(planes, levels if channels == 3 else levels[..., 0], mask, 2)
    np.testing.assert_allclose(planes, log_contrast(levels, mask), atol=2e-3)


def test_training_and_inference_see_the_same_grey(photo):
    preparation, inside = ContrastPreparation(), rf.detect_fov(photo).mask
    prepared = preparation.prepare(Photograph(photo, False), inside, 2)
    rgb = _core.resample_photograph(Photograph(photo, False), prepared.box, prepared.mask.shape, 2)
    from_rgb = preparation.inputs(rgb, prepared.mask, prepared.enlargement, 2)
    assert abs(from_rgb - prepared.inputs).mean() < 1e-3


def test_a_field_is_scaled_to_the_working_size_but_a_patch_is_not():
    field = extent_of(np.hypot(*(np.indices((300, 400)) - 149.5)) < 100)
    assert field.box == (50, 50, 250, 250)
    assert ColourPreparation().working_shape(field) == (1024, 1024)
    assert ColourPreparation(diameter=100).working_shape(field, 1.25) == (125, 125)
    assert ColourPreparation(diameter=180).working_shape(field, 1.25) == (200, 200)
    assert ColourPreparation().working_shape(extent_of(np.ones((50, 100), bool))) == (80, 160)


@pytest.mark.parametrize(("across", "expected"), [(448, 2 * np.log(2)), (920, 0), (2000, 0)])
def test_the_network_is_told_how_coarse_a_photograph_is(across, expected):
    field = np.hypot(*(np.indices((across, across)) - (across - 1) / 2)) < across / 2
    prepared = ColourPreparation().prepare(Photograph(field * np.uint8(99), False), field, 2)
    assert np.unique(prepared.inputs[..., 4]).max() == pytest.approx(expected)


@given(shapes().flatmap(masks), generators, st.integers(0, 9))
def test_a_map_is_clipped_and_cut_as_numpy_does(simd, field, random, min_area):
    output = random.uniform(-0.3, 1.3, field.shape).astype(np.float32)
    box = 1, 2, field.shape[0] + 1, field.shape[1] + 2
    expected = np.pad(output.clip(0, 1) * field, [(1, 3), (2, 4)])
    values = _core.restore_map(output, box, np.pad(field, [(1, 3), (2, 4)]), 2)
    assert np.array_equal(values, expected)
    labels, _ = ndimage.label(expected > 0.75, np.ones((3, 3)))
    is_kept = (labels > 0) & (np.bincount(labels.ravel())[labels] >= min_area)
    assert np.array_equal(_core.threshold_map(values, 0.75, min_area, 2), is_kept)
    assert np.array_equal(values, np.where((labels > 0) & ~is_kept, 0.75, expected))


@given(generators, shapes())
def test_the_sigmoid_matches_scipy(simd, random, shape):
    logits = random.normal(0, 6, shape).astype(np.float32)
    logits[0, 0] = random.choice([np.inf, -np.inf, np.nan, 200, -200, 0])
    np.testing.assert_allclose(sigmoid(logits), special.expit(logits.astype(float)), atol=2e-7)


def test_all_targets_resample_to_the_same_levels(photo, simd):
    def resampled(pixels):
        return _core.resample_photograph(Photograph(pixels, False), (3, 5, 460, 450), (333, 700), 2)

    found = resampled(photo)
    _core.set_simd_target("baseline")
    assert np.array_equal(found, resampled(photo * np.uint16(257)))
