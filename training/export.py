"""From a Keras network to a model file."""

import io
from collections.abc import Iterable
from dataclasses import asdict

import keras
import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets import Sample
from retina_filters.files.read import read_image
from retina_filters.models.inference import network_of, probabilities
from retina_filters.models.network import NetworkModel
from retina_filters.photograph.fingerprint import fingerprint
from retina_filters.training.onnx_graph import onnx_graph
from retina_filters.training.recipe import Recipe

TOLERANCE = 1e-3  # between Keras's probabilities and ONNX Runtime's


def export(
    network: keras.Model, recipe: Recipe, samples: Iterable[Sample], parent: NetworkModel | None
) -> NetworkModel:
    """A fine-tuned model has also seen its parent's training images."""
    seen = {fingerprint(as_photograph(read_image(one.image))): one.name for one in samples}
    weights = io.BytesIO()
    np.savez(weights, *network.get_weights())
    settings = {
        name: value
        for name, value in asdict(recipe).items()
        if name not in ("preparation", "threshold")
    }
    model = NetworkModel(
        graph=onnx_graph(network),
        weights=weights.getvalue(),
        preparation=recipe.preparation,
        stride=recipe.stride,
        threshold=recipe.threshold,
        training_images={**(parent.training_images if parent else {}), **seen},
        recipe=settings,
    )
    probe = np.random.default_rng(0).random((70, 100, recipe.preparation.channels), np.float32)
    # A direct call: with oneDNN on AVX2, Keras's compiled `predict` can take minutes.
    expected = probabilities(network, probe, recipe.stride)
    difference = abs(probabilities(network_of(model, 1), probe, recipe.stride) - expected).max()
    if not difference <= TOLERANCE:
        raise RuntimeError(f"the exported graph differs from Keras by {difference}")
    return model


def keras_weights(model: NetworkModel) -> list[Array]:
    with np.load(io.BytesIO(model.weights)) as archive:
        return [archive[f"arr_{index}"] for index in range(len(archive))]
