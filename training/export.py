"""From a Keras network to a model file."""

import io
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.models.inference import logits, model_logits, sigmoid
from retina_filters.models.network import TASK_OUTPUTS, NetworkModel
from retina_filters.models.preparation import ColourPreparation, GreyPreparation, Preparation
from retina_filters.training.architectures import ARCHITECTURES, for_inference
from retina_filters.training.onnx_graph import onnx_graph
from retina_filters.training.recipe import INFERENCE_SETTINGS, Recipe

TOLERANCE = 1e-3  # between Keras's probabilities and ONNX Runtime's


def export(weights: list[Array], recipe: Recipe, seen: Mapping[str, str]) -> NetworkModel:
    network = for_inference(recipe, weights)
    archive = io.BytesIO()
    np.savez(archive, *weights)
    architecture = ARCHITECTURES[recipe.architecture]
    model = NetworkModel(
        graph=onnx_graph(network),
        weights=archive.getvalue(),
        stride=architecture.stride(recipe),
        task=architecture.task,
        outputs=TASK_OUTPUTS[architecture.task],
        training_images=seen,
        recipe={
            name: one for name, one in asdict(recipe).items() if name not in INFERENCE_SETTINGS
        },
        **{name: getattr(recipe, name) for name in INFERENCE_SETTINGS},
    )
    probe = np.random.default_rng(0).random((70, 100, recipe.preparation.channels), np.float32)
    # A direct call: with oneDNN on AVX2, Keras's compiled `predict` can take minutes.
    expected = sigmoid(logits(network, probe, model.stride))
    difference = abs(sigmoid(model_logits(model, probe, 1)) - expected).max()
    if not difference <= TOLERANCE:
        raise RuntimeError(f"the exported graph differs from Keras by {difference}")
    return model


def keras_weights(model: NetworkModel) -> list[Array]:
    with np.load(io.BytesIO(model.weights)) as archive:
        return [archive[f"arr_{index}"] for index in range(len(archive))]


def starting_weights(parent: NetworkModel, preparation: Preparation) -> list[Array]:
    """The parent's weights, for a network that takes `preparation`'s planes."""
    stem, *rest = keras_weights(parent)
    change = parent.preparation.kind, preparation.kind
    if change == (ColourPreparation.kind, GreyPreparation.kind):
        # In a grey photograph, the planes of red, green and blue are one and the same.
        enhanced, colours, coarseness = np.split(stem, [1, 4], axis=2)
        stem = np.concatenate([enhanced, colours.sum(axis=2, keepdims=True), coarseness], axis=2)
    elif change[0] != change[1]:
        raise ValueError("a model's preparation cannot change from {} to {}".format(*change))
    return [stem, *rest]
