import numpy as np
import pytest

import retina_filters as rf
from retina_filters.base.image_rule import as_photograph
from retina_filters.photograph.field import field_of


@pytest.mark.parametrize("is_bright", [False, True])
@pytest.mark.parametrize("line", [np.s_[999:1002, 200:1800], np.s_[200:1800, 999:1002]])
def test_one_thin_vessel_tells_the_polarity(line, is_bright):
    vessels = np.zeros((2000, 2000), bool)
    vessels[line] = True
    pixels = np.where(vessels, 120 if is_bright else 80, 100).astype(np.uint8)
    assert (
        field_of(np.ones_like(vessels), as_photograph(pixels), vessels).bright_vessels is is_bright
    )


def test_a_crop_has_about_the_scale_of_its_field(photo):
    found, box = rf.segment(photo), np.s_[100:300, 100:300]
    whole = field_of(found.fov.mask, as_photograph(photo), found.mask)
    crop = field_of(found.fov.mask[box], as_photograph(photo[box]), found.mask[box])
    assert (whole.scale, crop.extent.diameter) == (whole.extent.diameter, 200)
    assert crop.scale == pytest.approx(whole.scale, rel=0.25)
