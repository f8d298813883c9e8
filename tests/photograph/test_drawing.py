import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import images, masks, shapes
from reference.bank import to_unit


@given(st.data(), shapes(), st.sampled_from([(), (3,), (4,)]), st.sampled_from([1, -1]))
def test_matches_reference(source, shape, channels, step):
    img, mask = source.draw(images((*shape, *channels)))[:, ::step], source.draw(masks(shape))
    expected = 255 * to_unit(np.atleast_3d(img)[..., :3]) * np.ones(3)
    if img.dtype == np.uint16 and np.atleast_3d(img)[..., :3].max() <= 4095:
        expected *= 65535 / 4095
    expected[mask] = (1, 2, 3)
    np.testing.assert_allclose(rf.overlay(img, mask, colour=(1, 2, 3)), expected, atol=0.503)


def test_every_16_bit_level_rounds_to_the_nearest_byte():
    levels = np.arange(2**16, dtype=np.uint16).reshape(256, 256)
    picture = rf.overlay(levels, np.zeros(levels.shape, bool))
    assert np.array_equal(picture[..., 0], np.rint(levels / 257))


@pytest.mark.parametrize("colour", [(0.0, 1.0, 0.5), (300, 0, 0), (1, 2), "red"])
def test_bad_colours_are_refused(photo, colour):
    with pytest.raises((TypeError, ValueError), match="colour must"):
        rf.overlay(photo, photo[..., 1] > 99, colour=colour)
