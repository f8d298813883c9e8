"""Each network by name, with the optimiser, the loss and the patches that it is trained with."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import keras

from retina_filters.base.arrays import Array
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK, TASK_OUTPUTS, VESSEL_TASK
from retina_filters.training import losses, networks, optimiser
from retina_filters.training.artery_patches import ArteryPatches
from retina_filters.training.landmark_batches import LandmarkBatches
from retina_filters.training.patches import AugmentedPatches, PaperPatches, Patches
from retina_filters.training.recipe import Recipe
from retina_filters.training.sources import TrainingData


@dataclass(frozen=True)
class Architecture:
    """The network's sides must be multiples of `stride`."""

    network: Callable[[Recipe], keras.Model]
    stride: Callable[[Recipe], int]
    optimiser: Callable[[optimiser.WarmHoldDecay], keras.Optimizer]
    loss: Callable[[Any, Any], Any]
    patches: Callable[[TrainingData, Recipe], Patches]
    task: str = VESSEL_TASK


def _residual_unet(recipe: Recipe, bias: float = -2) -> keras.Model:
    # A long run can average its batch statistics over more photographs.
    momentum = None if recipe.fixed_statistics else 1 - min(0.02, 100 / recipe.steps)
    outputs = len(TASK_OUTPUTS[ARCHITECTURES[recipe.architecture].task])
    return networks.residual_unet(
        recipe.preparation.channels, recipe.widths, momentum, outputs, bias
    )


def _muon(rate: optimiser.WarmHoldDecay) -> keras.Optimizer:
    muon = optimiser.ConvolutionMuon(rate, weight_decay=0.05)
    muon.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    return muon


ARCHITECTURES: dict[str, Architecture] = {
    "residual": Architecture(
        network=_residual_unet,
        stride=lambda recipe: 2 ** len(recipe.widths),
        optimiser=_muon,
        loss=losses.vessel_loss,
        patches=AugmentedPatches,
    ),
    "paper": Architecture(
        network=lambda _: networks.paper_network(),
        stride=lambda _: 4,
        optimiser=keras.optimizers.Adam,
        loss=losses.cross_entropy,
        patches=PaperPatches,
    ),
}
ARCHITECTURES[LANDMARK_TASK] = replace(
    ARCHITECTURES["residual"],
    network=functools.partial(_residual_unet, bias=-4),
    loss=losses.landmark_loss,
    patches=LandmarkBatches,
    task=LANDMARK_TASK,
)
ARCHITECTURES[ARTERY_TASK] = replace(
    ARCHITECTURES["residual"],
    network=functools.partial(_residual_unet, bias=0),
    loss=losses.cross_entropy,
    patches=ArteryPatches,
    task=ARTERY_TASK,
)


def for_training(recipe: Recipe) -> keras.Model:
    architecture = ARCHITECTURES[recipe.architecture]
    keras.utils.set_random_seed(recipe.seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.bfloat16 else "float32")
    try:
        network = architecture.network(recipe)
    finally:
        keras.config.set_dtype_policy("float32")
    rate = optimiser.WarmHoldDecay(recipe.learning_rate, recipe.steps)
    network.compile(architecture.optimiser(rate), architecture.loss)
    network.optimizer.build(network.trainable_variables)
    return network


def for_inference(recipe: Recipe, weights: list[Array]) -> keras.Model:
    """In 32 bits, and of the plain layers that can be exported."""
    network = ARCHITECTURES[recipe.architecture].network(replace(recipe, fixed_statistics=False))
    network.set_weights(weights)
    return network
