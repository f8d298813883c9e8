import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from reference.dolph_chebyshev import kernel


@given(st.integers(4, 55) | st.floats(4, 55), st.floats(1, 35), st.floats(0, 1), st.integers(1, 13))
def test_kernels_match_the_equations(width, length, share, angles):
    scale = 0.68 + share**2 * (width / 2 - 0.69)
    expected = [kernel(scale, width, length, i * np.pi / angles, 71) for i in range(angles)]
    if any(one is None for one in expected):
        with pytest.raises(ValueError, match="no plateau"):
            rf.dolph_chebyshev_bank([scale], width, length, angles)
        return
    (kernels,) = rf.dolph_chebyshev_bank([scale], width, length, angles).kernels
    margin = (71 - kernels.shape[-1]) // 2
    padded = np.pad(kernels, [(0, 0), (margin, margin), (margin, margin)])
    np.testing.assert_allclose(padded, expected, atol=1e-6)


@pytest.mark.parametrize("scale", [2 / 3 + 1e-15, 0.667, 1, 20])
def test_wide_kernels_do_not_overflow(scale):
    kernels = rf.dolph_chebyshev_bank([scale], width=201, length=21, angles=2).kernels
    np.testing.assert_allclose(kernels.sum(axis=(2, 3)), 0, atol=1e-9)
    np.testing.assert_allclose(kernels.clip(0).sum(axis=(2, 3)), 1)


def test_response_is_the_contrast_of_a_vertical_line():
    image = np.full((41, 41), 200, np.uint8)
    image[:, 20] = 149
    bank = rf.dolph_chebyshev_bank([1], angles=1)
    assert rf.oriented_response(image, bank)[20, 20] == pytest.approx(0.2, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"scales": [2 / 3]}, ValueError, "scales must lie above 2/3"),
        ({"scales": [9]}, ValueError, "got 9"),
        ({"scales": [np.nan]}, ValueError, "scales"),
        ({"scales": []}, ValueError, "scales"),
        ({"scales": "1"}, TypeError, "scales"),
        ({"scales": [1], "angles": 0}, ValueError, "angles"),
        ({"scales": [1], "angles": 1.5}, TypeError, "angles"),
        ({"scales": [1], "length": np.inf}, ValueError, "length"),
        ({"scales": [1], "width": 1e9}, ValueError, "255 pixels"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        rf.dolph_chebyshev_bank(**arguments)
