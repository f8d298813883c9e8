import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from helpers.strategies import generators, shapes
from reference.bridges import find_bridges
from retina_filters import _core
from retina_filters.base.arrays import whole
from retina_filters.base.resample import resample_plane
from retina_filters.models.bridging import Bridging
from retina_filters.models.prepared import Prepared


def pieces(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1]


@given(
    generators,
    shapes(12, 16),
    st.sampled_from([0.75, 0.9375, 0, 1]),
    st.sampled_from([0, 0.25, 0.5]),
    st.sampled_from([40, 1.5, 0]),
)
def test_bridges_match_reference(rng, shape, threshold, faintest, max_cost):
    probability = rng.random(shape, np.float32)
    settings = threshold, faintest, max_cost
    found = np.unique(_core.find_bridges(probability, *settings, 2), axis=0)
    assert np.array_equal(found, np.argwhere(find_bridges(probability, *settings)))


def restored(bridging, scale):
    """The mask of a bent vessel with a faint stretch, and a speck; and distances from it."""
    rows, columns = np.indices((80, 160))
    distance = abs(rows - 40 - 20 * np.sin(columns / 20))
    output = np.exp(-(distance**2) / 9) * np.where(abs(columns - 80) < 5, 0.3, 0.95)
    output[2:5, 2:5] = 0.9
    inside = np.ones((round(80 * scale), round(160 * scale)), bool)
    prepared = Prepared(output[..., None], output >= 0, whole(inside))
    mask, probability = bridging.restore(prepared, output.astype(np.float32), 0.5, inside, 1)
    assert np.array_equal(mask, probability > 0.5)
    return mask, resample_plane(distance, whole(distance), inside.shape, 1)


@pytest.mark.parametrize("scale", [0.5, 1, 1.1, 2.5])
def test_a_gap_is_closed_along_its_vessel_at_any_size(scale):
    mask, distance = restored(Bridging(), scale)
    assert pieces(mask) == 1
    assert distance[mask].max() < 3.5


@pytest.mark.parametrize("strict", [Bridging(faintest=0.31), Bridging(max_cost=8)])
def test_an_unlikely_gap_stays(strict):
    assert pieces(restored(strict, 1)[0]) == 2
