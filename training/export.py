"""From a Keras network to a model file."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets.sample import Sample
from retina_filters.files.read import read_image
from retina_filters.models.archive import read_arrays
from retina_filters.models.field_preparation import FieldPreparation
from retina_filters.models.inference import logits, model_logits, sigmoid
from retina_filters.models.network import ARTERY_TASK, TASK_OUTPUTS, NetworkModel
from retina_filters.models.preparation import AnatomyPreparation, Preparation
from retina_filters.models.prepared import Prepared
from retina_filters.photograph.field import field_of
from retina_filters.photograph.fov import detect_fov
from retina_filters.segmentation.segment import segment
from retina_filters.training.architectures import ARCHITECTURES, for_inference
from retina_filters.training.onnx_graph import onnx_graph
from retina_filters.training.quantise import quantise
from retina_filters.training.recipe import INFERENCE_SETTINGS, Recipe

CALIBRATION_PHOTOGRAPHS = 12
COARSE_SIDE = 450
MIN_8_BIT_DICE = 0.98
# A heat map is all edge. Sound ones score from 0.95, and their peaks move by a fraction of a pixel.
HEAT_MAPS, MIN_HEAT_MAP_DICE = ("disc_center", "fovea"), 0.92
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


def with_8_bits(model: NetworkModel, recipe: Recipe, samples: Sequence[Sample]) -> NetworkModel:
    """With its 8-bit form, if it has one that agrees with it on these photographs."""
    if recipe.architecture == "paper" or any(width % 4 for width in recipe.widths):
        return model
    chosen = samples[:: math.ceil(len(samples) / CALIBRATION_PHOTOGRAPHS)]
    examples = [
        _example(model, sample, is_coarse=index % 3 == 1) for index, sample in enumerate(chosen)
    ]
    network = for_inference(recipe, keras_weights(model))
    quantised = replace(model, quantised=quantise(network, examples, model.stride))
    return quantised if _agree(model, quantised, examples) else model


def _agree(model: NetworkModel, other: NetworkModel, examples: Sequence[Prepared]) -> bool:
    """Compare each output by its Dice over all thresholds: a heat map need not reach a half."""
    differing, total = np.zeros((2, len(model.outputs)))
    for example in examples:
        # Mirrored, so that it is not what was calibrated on.
        inputs, counted = example.inputs[:, ::-1], example.mask[:, ::-1]
        counted = counted & (inputs[..., -1] > 0) if model.task == ARTERY_TASK else counted
        first, second = (sigmoid(model_logits(one, inputs, 1))[counted] for one in (model, other))
        differing += abs(first - second).sum(axis=0, dtype=np.float64)
        total += (first + second).sum(axis=0, dtype=np.float64)
    least = np.where(np.isin(model.outputs, HEAT_MAPS), MIN_HEAT_MAP_DICE, MIN_8_BIT_DICE)
    return bool((differing <= (1 - least) * total).all())


def _example(model: NetworkModel, sample: Sample, *, is_coarse: bool) -> Prepared:
    """Some are reduced first, so that small photographs are in range too."""
    img = read_image(sample.image)
    step = 1 + max(img.shape) // COARSE_SIDE if is_coarse else 1
    photo = as_photograph(img[::step, ::step])
    inside = detect_fov(photo.pixels).mask
    if isinstance(model.preparation, AnatomyPreparation) and model.preparation.vessel_input:
        vessels = segment(photo.pixels).mask
        return model.preparation.prepare_field(photo, field_of(inside), 1, vessels)
    return model.preparation.prepare(photo, inside, 1)


def keras_weights(model: NetworkModel) -> list[Array]:
    arrays = read_arrays(model.weights)
    return [arrays[f"arr_{index}"] for index in range(len(arrays))]


def starting_weights(parent: NetworkModel, preparation: Preparation) -> list[Array]:
    """The parent's weights, for a network that takes `preparation`'s planes."""
    stem, *rest = keras_weights(parent)
    old, new = parent.preparation, preparation
    if old.kind == new.kind:
        return [stem, *rest]
    if isinstance(old, FieldPreparation) and isinstance(new, FieldPreparation):
        *planes, coarseness = np.split(stem, np.arange(len(old.plane_names)) + 1, axis=2)
        kernels = dict(zip(old.plane_names, planes, strict=True))
        if "red" in kernels:  # in a grey photograph, the three colours are one and the same
            kernels["grey"] = kernels["red"] + kernels["green"] + kernels["blue"]
        if set(new.plane_names) <= set(kernels):
            kept = [kernels[name] for name in new.plane_names]
            return [np.concatenate([*kept, coarseness], axis=2), *rest]
    raise ValueError(f"a model's preparation cannot change from {old.kind} to {new.kind}")
