import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import images, shapes
from reference.classical import frangi


@given(
    shapes(140, 270).flatmap(images),
    st.lists(st.floats(0.5, 5), min_size=1, max_size=2),
    st.floats(0.3, 1),
)
def test_matches_reference(simd, gray, sigmas, beta):
    expected, is_tie = frangi(gray, sigmas, beta, 0.05)
    np.testing.assert_allclose(
        rf.frangi(gray, sigmas, beta=beta)[~is_tie], expected[~is_tie], atol=1e-5
    )


@pytest.mark.parametrize("width", [1.5, 3, 6])
@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4])
def test_analytic_ridges(width, angle):
    y, x = np.indices((161, 161)) - 80
    ridge = 0.2 * np.exp(-((x * np.cos(angle) - y * np.sin(angle)) ** 2) / (2 * width**2))
    for sigma in (width, np.sqrt(2) * width, 2 * width):
        curvature = 0.2 * sigma**2 * width / (sigma**2 + width**2) ** 1.5
        expected = pytest.approx(-np.expm1(-(curvature**2) / (2 * 0.05**2)), rel=0.01)
        assert rf.frangi(0.6 - ridge, sigma)[80, 80] == expected
        assert rf.frangi(0.4 + ridge, sigma, bright_vessels=True)[80, 80] == expected
        assert rf.frangi(0.4 + ridge, sigma)[80, 80] == 0


def test_bits_do_not_depend_on_threads(photo):
    assert np.array_equal(rf.frangi(photo[..., 1], threads=1), rf.frangi(photo[..., 1], threads=3))


@pytest.mark.parametrize(
    "options", [{"sigmas": []}, {"sigmas": 0.1}, {"beta": 0}, {"gamma": np.nan}]
)
def test_refusals(photo, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        rf.frangi(photo[..., 1], **options)
