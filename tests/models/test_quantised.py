import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.strategies import generators, masks, shapes
from reference.network import run_network
from retina_filters.base.masks import dilate
from retina_filters.models.quantised import InputLevels, Layer, Step, core_network, encode_quantised


def random_network(random, extreme=False):
    """A small U-Net with every kind of layer. Extreme weights would show a saturated sum."""
    inputs, first, second, outputs = random.integers([1, 1, 1, 1], [7, 6, 4, 3]).tolist()
    channels, layers = [inputs], []
    for source, residual, side, step, count in [
        (0, None, 4, Step.HALVING, 4 * first),
        (1, None, 3, Step.SAME, 4 * first),
        (2, 1, 3, Step.SAME, 4 * first),
        (3, None, 2, Step.HALVING, 4 * second),
        (4, 4, 3, Step.SAME, 4 * second),
        (5, 3, 1, Step.DOUBLING, 4 * first),
        (6, None, 3, Step.SAME, 4 * outputs),
    ]:
        weights = random.integers(-63, 64, (count, side, side, channels[source]))
        weights = np.where(weights < 0, -63, 63) if extreme else weights
        scale = random.uniform(0.5, 1.5, count) / (40 * side * channels[source] ** 0.5)
        offset = 128 - 128 * scale * weights.sum(axis=(1, 2, 3)) - 40 * (residual is not None)
        floats = np.float32([scale, offset, random.uniform(0, 0.6, count)])
        zero = random.integers(256, size=count, dtype=np.uint8)
        layers.append(Layer(source, residual, side, step, weights.astype(np.int8), *floats, zero))
        channels.append(count)
    gain = random.uniform(20, 120, inputs).astype(np.float32)
    return InputLevels(gain, random.integers(256, size=inputs, dtype=np.uint8)), layers


@given(generators, shapes(30, 150).flatmap(masks), st.booleans(), st.integers(1, 3))
def test_the_core_matches_reference_to_the_bit(simd, random, wanted, extreme, threads):
    levels, layers = random_network(random, extreme)
    network = core_network(encode_quantised(levels, layers))
    planes = random.standard_normal((len(levels.gain), *wanted.shape), np.float32)
    if not network.is_supported():
        with pytest.raises(ValueError, match="instruction set"):
            network.run(planes, wanted, threads)
        return
    expected = run_network(levels, layers, np.moveaxis(planes, 0, -1), stride=4)
    near = dilate(wanted, 4)
    assert np.array_equal(network.run(planes, wanted, threads)[:, near], expected[:, near])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda layer: {"source": 5}, "reads a later one"),
        (lambda layer: {"residual": 0}, "another shape"),
        (lambda layer: {"side": 5}, "unknown shape"),
        (lambda layer: {"weights": layer.weights[:, :2]}, "do not fit"),
        (lambda layer: {"weights": layer.weights | 64}, "7 bits"),
        (lambda layer: {"scale": layer.scale * np.nan}, "not finite"),
    ],
)
def test_layers_that_do_not_fit_are_refused(change, cause):
    levels, layers = random_network(np.random.default_rng(0))
    layers[2] = layers[2]._replace(**change(layers[2]))
    with pytest.raises(ValueError, match=cause):
        core_network(encode_quantised(levels, layers))
