"""From a network's inputs to its probability map."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.models.network import VESSEL_OUTPUT, NetworkModel
from retina_filters.models.quantised import core_network
from retina_filters.models.runtime import run_graph

MAX_NETWORK_PIXELS = 2048 * 2048

# From (1, height, width, channels) to logits: a model's graph, or the Keras network in training.
Network: TypeAlias = Callable[[FloatImage], Any]


def model_probabilities(
    model: NetworkModel, inputs: FloatImage, threads: int, wanted: Mask | None = None
) -> FloatImage:
    """The probability of vessel."""
    odds = model_logits(model, inputs, threads, wanted)[..., model.outputs.index(VESSEL_OUTPUT)]
    plane = np.ascontiguousarray(odds)
    _core.sigmoid(plane, threads)
    return plane


def model_logits(
    model: NetworkModel, inputs: FloatImage, threads: int, wanted: Mask | None = None
) -> FloatImage:
    """(h, w, outputs), from (h, w, channels) inputs. Far from `wanted` they may be anything."""
    height, width, _ = inputs.shape
    if height * width > MAX_NETWORK_PIXELS:
        raise ValueError(
            f"img gives this model {width}×{height} pixels to work on, and the limit is "
            f"{MAX_NETWORK_PIXELS:,}; it was trained on far smaller photographs"
        )
    if not (model.quantised and _core.Network.is_supported()):
        return logits(functools.partial(run_graph, model.graph, threads), inputs, model.stride)
    wanted = np.ones((height, width), bool) if wanted is None else wanted
    planes = core_network(model.quantised).run(np.moveaxis(inputs, -1, 0), wanted, threads)
    return np.moveaxis(planes, 0, -1)


def logits(network: Network, inputs: FloatImage, stride: int) -> FloatImage:
    height, width, _ = inputs.shape
    return np.asarray(network(padded_to(stride, inputs)[None]))[0, :height, :width]


def padded_to(stride: int, inputs: FloatImage) -> FloatImage:
    height, width, _ = inputs.shape
    margins = [(0, -height % stride), (0, -width % stride), (0, 0)]
    return (
        np.pad(inputs, margins)
        if height % stride or width % stride
        else np.ascontiguousarray(inputs)
    )


def sigmoid(values: FloatImage) -> FloatImage:
    result = np.array(values, np.float32, order="C")
    _core.sigmoid(result.reshape(len(result), -1), 1)
    return result
