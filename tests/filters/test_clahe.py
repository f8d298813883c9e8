import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import images, masks, shapes
from reference.clahe import clahe


@given(st.data(), shapes(70), st.floats(0.5, 300), st.integers(1, 9))
def test_matches_reference(simd, source, shape, clip, tiles):
    grey, mask = source.draw(images(shape, [np.uint8])), source.draw(masks(shape))
    result = rf.clahe(grey, clip=clip, tiles=tiles, fov=mask)
    np.testing.assert_allclose(result, clahe(grey, mask, clip, tiles) / 255, atol=1e-6)


def test_agrees_with_opencv(photo):
    grey = cv2.resize(photo[..., 1], (1024, 1024))
    difference = rf.clahe(grey) * 255 - cv2.createCLAHE(2.0, (8, 8)).apply(grey)
    assert abs(difference).max() < 2.5
