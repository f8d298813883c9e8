"""From a residual U-Net in Keras to its 8-bit form, calibrated on real photographs.

Each channel of each tensor has its own step, which the next layer's weights take up.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import layers
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.models.inference import padded_to
from retina_filters.models.prepared import Prepared
from retina_filters.models.quantised import MAX_WEIGHT, InputLevels, Layer, Step, encode_quantised

RANGE_QUANTILE = 0.99997
RANGE_MARGIN = 1.2  # for photographs with more contrast than those seen here
MIN_RANGE = 0.02  # of a tensor's largest: a channel that is nearly dead may wake on another camera
SAMPLED_PIXELS = 20_000  # of each tensor, from each photograph
SAMPLED_WINDOWS = 3_000  # of what each convolution reads, likewise
DAMPING = 0.002  # of the mean variance: other cameras' pixels go together in other ways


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
    tensors_of = keras.Model(network.inputs[0], tensors[1:])
    levels, covariances = _calibrate(tensors_of, convolutions, examples, stride)
    channels = len(convolutions[-1].bias)
    levels.append(Levels(np.ones(channels), np.zeros(channels), np.zeros(channels)))  # the logits
    quantised = [
        _layer(one, covariance, levels, out)
        for one, covariance, out in zip(convolutions, covariances, levels[1:], strict=True)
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


def _calibrate(
    tensors_of: keras.Model,
    convolutions: Sequence[Convolution],
    examples: Iterable[Prepared],
    stride: int,
) -> tuple[list[Levels], list[Array]]:
    """Each tensor's levels, and the covariance of the values that each convolution reads."""
    random, drawn, covariances = np.random.default_rng(0), [], []
    for example in examples:
        batch = padded_to(stride, example.inputs)[None]
        values = [batch, *map(keras.ops.convert_to_numpy, tensors_of(batch))]
        pixels = [one.reshape(-1, one.shape[-1]) for one in values]
        drawn.append([one[random.integers(len(one), size=SAMPLED_PIXELS)] for one in pixels])
        covariances.append(
            [
                _covariance(values[one.source][0], one.kernel.shape[1], random)
                for one in convolutions
            ]
        )
    return (
        [_levels(np.concatenate(parts)) for parts in zip(*drawn, strict=True)],
        [np.mean(parts, axis=0) for parts in zip(*covariances, strict=True)],
    )


def _covariance(tensor: Array, side: int, random: Generator) -> Array:
    """Among the values of a window, in the order of a kernel's weights."""
    down, across = np.indices((side, side)).reshape(2, 1, -1)
    height, width, _ = tensor.shape
    top, left = (random.integers(size, size=(SAMPLED_WINDOWS, 1)) for size in (height, width))
    windows = tensor[(top + down) % height, (left + across) % width]
    return np.atleast_2d(np.cov(windows.reshape(SAMPLED_WINDOWS, -1), rowvar=False))


def _levels(values: Array) -> Levels:
    low, high = RANGE_MARGIN * np.quantile(values, [1 - RANGE_QUANTILE, RANGE_QUANTILE], axis=0)
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    span = np.maximum(high - low, max(MIN_RANGE * (high - low).max(), 1e-6))
    step = span / 255
    zero = np.rint(-low / step)
    return Levels(step, zero, values.mean(axis=0) / step + zero)


def _layer(
    convolution: Convolution, covariance: Array, levels: Sequence[Levels], out: Levels
) -> Layer:
    source = levels[convolution.source]
    exact = convolution.kernel * source.step
    unit = np.maximum(abs(exact).max(axis=(1, 2, 3)), 1e-30) / MAX_WEIGHT
    steps = np.broadcast_to(source.step, exact.shape[1:]).ravel()
    weights = _rounded(exact / unit[:, None, None, None], covariance / np.outer(steps, steps))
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


def _rounded(kernel: Array, covariance: Array) -> Array:
    """The weights that are yet to be rounded make up for each one's error, as far as their inputs
    go together with its own.
    """
    weights = kernel.reshape(len(kernel), -1).copy()
    damping = DAMPING * covariance.diagonal().mean() + 1
    inverse = np.linalg.inv(covariance + damping * np.eye(len(covariance)))
    for index, shares in enumerate(np.linalg.cholesky(inverse).T):
        error = weights[:, index] - np.rint(weights[:, index]).clip(-MAX_WEIGHT, MAX_WEIGHT)
        weights -= np.outer(error, shares / shares[index])
    return np.rint(weights).reshape(kernel.shape)
