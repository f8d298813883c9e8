"""The losses."""

from typing import Any

from keras import ops

Tensor = Any


def cross_entropy(target: Tensor, logits: Tensor) -> Tensor:
    """`target` has two channels: the label, and each pixel's weight."""
    label, weight = target[..., :1], target[..., 1:]
    losses = ops.binary_crossentropy(label, logits, from_logits=True)
    return ops.sum(losses * weight) / (ops.sum(weight) + 1)


def cross_entropy_and_dice(target: Tensor, logits: Tensor) -> Tensor:
    label, weight = target[..., :1], target[..., 1:]
    found = ops.sigmoid(logits) * weight
    dice = (2 * ops.sum(found * label) + 1) / (ops.sum(found) + ops.sum(label * weight) + 1)
    return cross_entropy(target, logits) + 0.5 * (1 - dice)
