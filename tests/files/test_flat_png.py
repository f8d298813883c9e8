import io

import numpy as np
import pytest
from PIL import Image

from retina_filters.files.flat_png import encode_flat_png


@pytest.mark.parametrize("shape", [(1, 1), (7, 13), (300, 2)])
@pytest.mark.parametrize(("count", "mode"), [(1, "L"), (3, "RGB")])
def test_another_reader_gets_the_masks_back(shape, count, mode):
    masks = np.random.default_rng(0).random((*shape, count)) < 0.4
    png = encode_flat_png(*np.moveaxis(masks, -1, 0))
    Image.open(io.BytesIO(png)).verify()
    image = Image.open(io.BytesIO(png))
    assert image.mode == mode
    assert np.array_equal(np.atleast_3d(image), 255 * masks)
