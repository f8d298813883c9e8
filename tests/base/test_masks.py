import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import thin

import retina_filters as rf
from helpers.strategies import generators, masks, shapes
from reference import morphology
from retina_filters import _core
from retina_filters.base.masks import largest_solid
from retina_filters.base.quantile import quantile
from retina_filters.base.threshold import otsu_threshold

any_mask = shapes(60, 200).flatmap(masks)


@settings(max_examples=150)
@given(any_mask)
def test_equals_scikit_images_thin(mask):
    assert np.array_equal(rf.skeletonize(mask), thin(mask))


@given(any_mask)
def test_keeps_topology(mask):
    skeleton = rf.skeletonize(mask)
    assert not (skeleton & ~mask).any()
    assert morphology.count_components(skeleton) == morphology.count_components(mask)
    assert morphology.count_holes(skeleton) == morphology.count_holes(mask)
    assert np.array_equal(rf.skeletonize(skeleton), skeleton)


def test_nothing_thins_to_nothing():
    assert not rf.skeletonize(np.zeros((3, 64), bool)).any()


@given(any_mask, st.integers(0, 6))
def test_morphology_matches_reference(mask, radius):
    assert np.array_equal(_core.dilate(mask, radius), morphology.dilate(mask, radius))
    assert np.array_equal(_core.erode(mask, radius), ~morphology.dilate(~mask, radius))


@given(generators, shapes(30, 60), st.integers(0, 9))
def test_eroding_one_run_a_row_matches_reference(random, shape, radius):
    height, width = shape
    begins, ends = np.sort(random.normal([0.1, 0.9], 0.15, (height, 2)) * width).T[..., None]
    mask = (np.arange(width) >= begins) & (np.arange(width) < ends)
    mask[random.random(height) < 0.03] = False
    assert np.array_equal(_core.erode(mask, radius), ~morphology.dilate(~mask, radius))


@given(generators, st.integers(1, 3000))
def test_otsu_matches_scikit_image(random, count):
    values = random.beta(0.4, 1.5, count)
    assert np.isclose(otsu_threshold(values), threshold_otsu(values))


@given(shapes().flatmap(masks))
def test_largest_solid_matches_scipy(mask):
    labels, _ = ndimage.label(mask)
    largest = labels == 1 + np.bincount(labels[mask] - 1).argmax()
    assert np.array_equal(largest_solid(mask), ndimage.binary_fill_holes(largest))


@given(generators, st.integers(1, 300), st.floats(0, 1))
def test_quantile_matches_numpy(random, count, share):
    values = random.integers(20, size=count) / 7
    assert quantile(values, share) == pytest.approx(np.quantile(values, share))
