"""From a network's inputs to its probability map."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from retina_filters.base.arrays import FloatImage
from retina_filters.models.network import VESSEL_OUTPUT, NetworkModel
from retina_filters.models.runtime import run_graph

MAX_NETWORK_PIXELS = 2048 * 2048

# From (1, height, width, channels) to logits: a model's graph, or the Keras network in training.
Network: TypeAlias = Callable[[FloatImage], Any]


def model_probabilities(model: NetworkModel, inputs: FloatImage, threads: int) -> FloatImage:
    """The probability of vessel."""
    return sigmoid(model_logits(model, inputs, threads)[..., model.outputs.index(VESSEL_OUTPUT)])


def model_logits(model: NetworkModel, inputs: FloatImage, threads: int) -> FloatImage:
    return logits(functools.partial(run_graph, model.graph, threads), inputs, model.stride)


def logits(network: Network, inputs: FloatImage, stride: int) -> FloatImage:
    """(h, w, outputs), from (h, w, channels) inputs."""
    height, width, _ = inputs.shape
    if height * width > MAX_NETWORK_PIXELS:
        raise ValueError(
            f"img gives this model {width}×{height} pixels to work on, and the limit is "
            f"{MAX_NETWORK_PIXELS:,}; it was trained on far smaller photographs"
        )
    margins = [(0, -height % stride), (0, -width % stride), (0, 0)]
    padded = np.pad(inputs, margins) if height % stride or width % stride else inputs
    return np.asarray(network(padded[None]))[0, :height, :width]


def sigmoid(values: FloatImage) -> FloatImage:
    result: FloatImage = np.negative(values)
    np.exp(result.clip(None, 80, out=result), out=result)
    result += 1
    return np.reciprocal(result, out=result)
