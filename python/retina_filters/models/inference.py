"""From a photograph to a network's probability map: prepare, run, restore."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.models.network import NetworkModel
from retina_filters.models.preparation import Preparation
from retina_filters.models.runtime import run_graph

MAX_NETWORK_PIXELS = 2048 * 2048

# From (1, height, width, channels) to logits: a model's graph, or the Keras network in training.
Network: TypeAlias = Callable[[FloatImage], Any]


def network_of(model: NetworkModel, threads: int) -> Network:
    return functools.partial(run_graph, model.graph, threads)


def probability_map(
    network: Network,
    preparation: Preparation,
    stride: int,
    photo: Photograph,
    inside: Mask,
    threads: int,
) -> FloatImage:
    """At the photograph's size, and 0 outside its field of view."""
    prepared = preparation.prepare(photo, inside, threads)
    return prepared.restore(probabilities(network, prepared.inputs, stride), inside, threads)


def probabilities(network: Network, inputs: FloatImage, stride: int) -> FloatImage:
    """(h, w) probabilities from (h, w, channels) inputs."""
    height, width, _ = inputs.shape
    if height * width > MAX_NETWORK_PIXELS:
        raise ValueError(
            f"img gives this model {width}×{height} pixels to work on, and the limit is "
            f"{MAX_NETWORK_PIXELS:,}; it was trained on far smaller photographs"
        )
    margins = [(0, -height % stride), (0, -width % stride), (0, 0)]
    padded = np.pad(inputs, margins) if height % stride or width % stride else inputs
    result: FloatImage = np.negative(np.asarray(network(padded[None]))[0, :height, :width, 0])
    np.exp(result.clip(None, 80, out=result), out=result)
    result += 1
    return np.reciprocal(result, out=result)
