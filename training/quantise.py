"""From a residual U-Net in Keras to its 8-bit form, calibrated on real photographs.

Each channel of each tensor has its own step, which the next layer's weights take up.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import layers

from retina_filters.base.arrays import Array
from retina_filters.models.inference import padded_to
from retina_filters.models.prepared import Prepared
from retina_filters.models.quantised import MAX_WEIGHT, InputLevels, Layer, Step, encode_quantised

RANGE_QUANTILE = 0.9999
RANGE_MARGIN = 1.2  # for photographs with more contrast than those seen here
MIN_RANGE = 0.02  # of a tensor's largest: a channel that is nearly dead may wake on another camera
SAMPLED_PIXELS = 20_000  # of each tensor, from each photograph


@dataclass
class Convolution:
    """A convolution in floats, with all that follows it until the next one."""

    source: int
    step: Step
    kernel: Array  # (channels, side, side, the source's channels)
    bias: Array
    result: Any  # the Keras tensor
    residual: int | None = None


class Levels(NamedTuple):
    """A tensor's value is (level − zero) × step. `mean` is in levels."""

    step: Array
    zero: Array
    mean: Array


def quantise(network: keras.Model, examples: Iterable[Prepared], stride: int) -> bytes:
    convolutions = _convolutions(network)
    tensors = [network.inputs[0], *(one.result for one in convolutions[:-1])]
    levels = _calibrate(keras.Model(network.inputs[0], tensors[1:]), examples, stride)
    channels = len(convolutions[-1].bias)
    levels.append(Levels(np.ones(channels), np.zeros(channels), np.zeros(channels)))  # the logits
    quantised = [
        _layer(one, levels, out) for one, out in zip(convolutions, levels[1:], strict=True)
    ]
    return encode_quantised(
        InputLevels((1 / levels[0].step).astype(np.float32), levels[0].zero.astype(np.uint8)),
        quantised,
    )


def _convolutions(network: keras.Model) -> list[Convolution]:
    found: list[Convolution] = []
    tensor_of = {network.inputs[0].name: 0}
    for layer in network.layers[1:]:
        tensors = [tensor_of[one.name] for one in keras.tree.flatten(layer.input)]
        tensor = max(tensors)
        if isinstance(layer, layers.Conv2D | layers.Conv2DTranspose):
            found.append(_convolution(layer, tensor))
            tensor = len(found)
        else:
            _fold(layer, found[tensor - 1], min(tensors))
        found[tensor - 1].result = layer.output
        tensor_of[layer.output.name] = tensor
    return found


def _convolution(layer: Any, source: int) -> Convolution:
    kernel, *bias = (weights.astype(np.float64) for weights in layer.get_weights())
    if isinstance(layer, layers.Conv2DTranspose):
        return Convolution(
            source, Step.SAME, _as_four_convolutions(kernel), bias[0].repeat(4), None
        )
    step = Step.HALVING if layer.strides[0] == 2 else Step.SAME
    return Convolution(
        source,
        step,
        kernel.transpose(3, 0, 1, 2),
        bias[0] if bias else np.zeros(kernel.shape[-1]),
        None,
    )


def _as_four_convolutions(kernel: Array) -> Array:
    """A 4×4 transposed convolution of stride 2 is a 3×3 one for each of four output pixels."""
    padded = np.pad(kernel, [(1, 1), (1, 1), (0, 0), (0, 0)])
    parts = [padded[down::2, across::2][::-1, ::-1] for down in (0, 1) for across in (0, 1)]
    return np.stack(parts).transpose(3, 0, 1, 2, 4).reshape(-1, 3, 3, kernel.shape[-1])


def _fold(layer: Any, convolution: Convolution, other_tensor: int) -> None:
    match layer:
        case layers.BatchNormalization():
            gamma, beta, mean, variance = layer.get_weights()
            gain = gamma / np.sqrt(variance + layer.epsilon)
            convolution.kernel = convolution.kernel * gain[:, None, None, None]
            convolution.bias = (convolution.bias - mean) * gain + beta
        case layers.UpSampling2D():  # it follows a 1×1 convolution, so it may as well come first
            convolution.step = Step.DOUBLING
        case layers.Add():
            convolution.residual = other_tensor
        case layers.ReLU():
            pass  # its tensor's lowest level stands for 0
        case _:
            raise TypeError(f"cannot quantise a {type(layer).__name__} layer")


def _calibrate(tensors_of: keras.Model, examples: Iterable[Prepared], stride: int) -> list[Levels]:
    random, drawn = np.random.default_rng(0), []
    for example in examples:
        batch = padded_to(stride, example.inputs)[None]
        values = [batch, *map(keras.ops.convert_to_numpy, tensors_of(batch))]
        pixels = [one.reshape(-1, one.shape[-1]) for one in values]
        drawn.append([one[random.integers(len(one), size=SAMPLED_PIXELS)] for one in pixels])
    return [_levels(np.concatenate(parts)) for parts in zip(*drawn, strict=True)]


def _levels(values: Array) -> Levels:
    low, high = RANGE_MARGIN * np.quantile(values, [1 - RANGE_QUANTILE, RANGE_QUANTILE], axis=0)
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    span = np.maximum(high - low, max(MIN_RANGE * (high - low).max(), 1e-6))
    step = span / 255
    zero = np.rint(-low / step)
    return Levels(step, zero, values.mean(axis=0) / step + zero)


def _layer(convolution: Convolution, levels: Sequence[Levels], out: Levels) -> Layer:
    source = levels[convolution.source]
    exact = convolution.kernel * source.step
    unit = np.maximum(abs(exact).max(axis=(1, 2, 3)), 1e-30) / MAX_WEIGHT
    weights = _rounded(exact / unit[:, None, None, None])
    rounded = weights * unit[:, None, None, None]
    # The bias takes up the zero point, and what rounding the weights changes on average.
    bias = convolution.bias + ((exact * (source.mean - source.zero)) - rounded * source.mean).sum(
        axis=(1, 2, 3)
    )
    residual_step = np.zeros_like(bias)
    if convolution.residual is not None:
        residual = levels[convolution.residual]
        residual_step = residual.step
        bias = bias - residual.step * residual.zero
    return Layer(
        source=convolution.source,
        residual=convolution.residual,
        side=weights.shape[1],
        step=convolution.step,
        weights=weights.astype(np.int8),
        scale=(unit / out.step).astype(np.float32),
        offset=(bias / out.step + out.zero).astype(np.float32),
        residual_scale=(residual_step / out.step).astype(np.float32),
        zero=out.zero.astype(np.uint8),
    )


def _rounded(kernel: Array) -> Array:
    """Neighbouring pixels are alike, so each weight's error is carried to the next one's."""
    channels, side, _, _ = kernel.shape
    totals = np.rint(kernel.reshape(channels, side * side, -1).cumsum(axis=1))
    weights = np.diff(totals, axis=1, prepend=0).clip(-MAX_WEIGHT, MAX_WEIGHT)
    return np.asarray(weights.reshape(kernel.shape))
