import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import retina_filters as rf
from helpers.strategies import generators, images, shapes
from reference.bank import oriented_response

PAPER = rf.dolph_chebyshev_bank(np.linspace(1, 3, 5))
grey_images = shapes().flatmap(images)


def assert_matches_reference(gray, bank):
    response = rf.oriented_response(gray, bank)
    assert response.dtype == np.float32
    np.testing.assert_allclose(response, oriented_response(gray, bank.kernels), rtol=0, atol=1e-5)


@given(
    grey_images,
    st.lists(st.floats(0.7, 3.2), min_size=1, max_size=5),
    st.floats(11, 25),
    st.floats(3, 17),
    st.integers(1, 12),
)
def test_dolph_chebyshev_banks(simd, gray, scales, width, length, angles):
    assert_matches_reference(gray, rf.dolph_chebyshev_bank(scales, width, length, angles))


@pytest.mark.parametrize(
    "sizes", [([5, 5.5, 6], 51, 33, 6), ([3, 6, 9], 51, 33, 5), ([2, 14], 141, 41, 3)]
)
@settings(max_examples=8)
@given(gray=shapes(8, 140).flatmap(images))
def test_regions_whose_sums_outgrow_16_bits(simd, sizes, gray):
    bank = rf.dolph_chebyshev_bank(*sizes)
    assert bank.is_two_level
    assert_matches_reference(gray, bank)


@pytest.mark.parametrize("width", [64, 65, 129, 193, 257, 450])
@pytest.mark.parametrize("sizes", [((1, 2), 9, 7), ((5, 7), 31, 29)])
def test_strips_of_every_width(simd, width, sizes):
    gray = np.random.default_rng(width).integers(256, size=(5, width), dtype=np.uint8)
    assert_matches_reference(gray, rf.dolph_chebyshev_bank(*sizes, 4))


@given(grey_images, generators, st.integers(1, 14), st.floats(0.05, 0.95))
def test_two_level_kernels_of_any_shape(simd, gray, random, radius, density):
    depth = random.random((3, 2 * radius + 1, 2 * radius + 1))
    support = depth < density
    kernels = [np.where(depth < density * share, -2, 1) * support for share in (0.5, 0.1, 0.9)]
    bank = rf.FilterBank(np.array(kernels) / max(1, support[0].sum()))
    assert bank.is_two_level
    assert_matches_reference(gray, bank)


@given(grey_images, generators, st.tuples(*[st.integers(1, most) for most in (3, 5, 34, 34)]))
def test_any_kernels(simd, gray, random, shape):
    kernels = random.normal(size=shape)
    assert_matches_reference(gray, rf.FilterBank(kernels / abs(kernels).sum(axis=(2, 3)).max()))


@pytest.mark.parametrize(
    ("side", "shape"),
    [(3, (25, 25)), (15, (45, 45)), (21, (300, 320)), (71, (150, 180)), (255, (99, 9))],
)
def test_every_transform_size(simd, side, shape):
    random = np.random.default_rng(side)
    bank = rf.FilterBank(random.normal(size=(2, side, side)) / side**2)
    assert_matches_reference(random.random(shape), bank)


@pytest.mark.parametrize("shape", [(5, 5), (4, 7), (2, 2)])
def test_is_scipys_correlation(shape):
    random = np.random.default_rng(0)
    gray, kernel = random.random((20, 30)), random.normal(size=shape)
    expected = ndimage.correlate(gray, kernel, mode="mirror")
    np.testing.assert_allclose(
        rf.oriented_response(gray, rf.FilterBank(kernel)), expected, atol=1e-5
    )


def test_a_rippled_bank_takes_the_general_path(photo):
    rippled = rf.dolph_chebyshev_bank([7])
    assert PAPER.is_two_level
    assert not rippled.is_two_level
    assert_matches_reference(photo[200:260, 200:260, 1], rippled)


def test_dark_uint16_is_not_rescaled(photo):
    assert_matches_reference(photo[200:260, 200:260, 1].astype(np.uint16), PAPER)


@pytest.mark.parametrize("sizes", [([1, 3], 17, 11), ([5, 9], 51, 33, 2), (2, 81, 41, 1)])
@pytest.mark.parametrize("share", [0.03, 0.5, 1])
def test_floats_at_the_limits_of_overshoot(simd, sizes, share):
    gray = np.where(np.random.default_rng(0).random((5, 40)) < share, 1.25, -0.25)
    assert_matches_reference(gray, rf.dolph_chebyshev_bank(*sizes))


@pytest.mark.parametrize("scale", [np.uint16(257), np.float32(1 / 255), 1 / 255])
def test_8_bit_pictures_in_other_units(simd, photo, scale):
    gray = photo[100:200, :, 1] * scale
    expected = rf.oriented_response(photo[100:200, :, 1], PAPER)
    assert np.array_equal(rf.oriented_response(gray, PAPER), expected)
    gray[-1, -1] += (
        100 if gray.dtype == np.uint16 else 0.002
    )  # the last pixel alone is finer than 8 bits
    assert not np.array_equal(rf.oriented_response(gray, PAPER), expected)
    assert_matches_reference(gray, PAPER)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(256), np.float32(1 / 256)])
def test_bits_do_not_depend_on_threads(simd, photo, scale):
    gray = photo[..., 1] * scale
    alone = rf.oriented_response(gray, PAPER, threads=1)
    for threads in (2, 3, 16):
        assert np.array_equal(rf.oriented_response(gray, PAPER, threads=threads), alone)


def test_a_bank_owns_its_kernels_and_pickles():
    kernels = np.ones((1, 1, 3, 3))
    bank = rf.FilterBank(kernels)
    kernels[:] = 0
    assert pickle.loads(pickle.dumps(bank)).kernels.sum() == 9
    assert not bank.kernels.flags.writeable


@pytest.mark.parametrize(
    "kernels", [np.ones(3), np.ones((0, 3, 3)), np.full((3, 3), np.nan), np.ones((256, 3))]
)
def test_bad_kernels_are_refused(kernels):
    with pytest.raises(ValueError, match="kernels must"):
        rf.FilterBank(kernels)


def test_bad_arguments_are_refused(photo):
    with pytest.raises(ValueError, match="gray must have one channel"):
        rf.oriented_response(photo, PAPER)
    with pytest.raises(TypeError, match="bank must be a FilterBank"):
        rf.oriented_response(photo[..., 1], PAPER.kernels)
