"""The losses."""

from typing import Any

from keras import ops

Tensor = Any
DISAGREEMENT_WEIGHT = 6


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


def vessel_loss(target: Tensor, logits: Tensor) -> Tensor:
    """A batch's second half shows copies of the first, turned by 90°, and should agree with it."""
    original, copy = ops.split(ops.sigmoid(logits) * target[..., 1:], 2)
    turned = ops.flip(ops.swapaxes(original, 1, 2), 1)
    disagreement = 2 * ops.sum(ops.square(turned - copy)) / (ops.sum(target[..., 1:]) + 1)
    return cross_entropy_and_dice(target, logits) + DISAGREEMENT_WEIGHT * disagreement


def landmark_loss(target: Tensor, logits: Tensor) -> Tensor:
    """`target` has a label for each output, and then a weight for each."""
    logits = ops.cast(logits, "float32")
    disc, center, fovea, temporal = (
        (
            ops.stack([target[..., index], target[..., index + 4]], axis=-1),
            logits[..., index : index + 1],
        )
        for index in range(4)
    )
    outline = 4 * cross_entropy(*disc) + 4 * cross_entropy_and_dice(*disc)
    return outline + _peak_loss(*center) + 2 * _peak_loss(*fovea) + 0.3 * cross_entropy(*temporal)


def _peak_loss(target: Tensor, logits: Tensor) -> Tensor:
    """A softmax over the picture learns where the peak is, and cross-entropy if it is there."""
    batch = ops.shape(logits)[0]
    heat = ops.reshape(target[..., 0] * target[..., 1], (batch, -1))
    shares = heat / (ops.sum(heat, axis=1, keepdims=True) + 1)
    surprise = ops.log(shares + 1e-9) - ops.log_softmax(ops.reshape(logits, (batch, -1)))
    return 0.2 * ops.mean(ops.sum(shares * surprise, axis=1)) + 40 * cross_entropy(target, logits)
