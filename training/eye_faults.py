"""What an eye can add to its photograph. Each changes square RGB of 0-1 in place."""

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.training.randomness import log_uniform, smooth_noise


def add_lesions(rgb: Array, rng: Generator) -> None:
    """Clusters of exudates, cotton-wool spots and haemorrhages. Vessels show through them."""
    side = min(len(rgb), 256)
    envelope = np.outer(*[np.hanning(side).astype(np.float32)] * 2)
    for _ in range(rng.integers(2, 9)):
        top, left = rng.integers(len(rgb) - side + 1, size=2)
        grain = np.exp(rng.uniform(np.log(6), np.log(45)))
        height = (
            smooth_noise(side, grain, rng)
            + 0.3 * smooth_noise(side, grain / 3, rng)
            + 2.5 * envelope
        )
        cover = ((height - rng.uniform(2.2, 3.4)) * rng.uniform(0.8, 4)).clip(0, 1)
        cover *= np.minimum(1, 8 * envelope)
        if rng.random() < 0.55:
            change = rng.uniform(0.15, 0.9) * np.array([0.35, 1, rng.uniform(0.3, 1.2)])
        else:
            change = -rng.uniform(0.15, 0.55) * np.array([rng.uniform(0.2, 0.7), 1, 0.7])
        rgb[top : top + side, left : left + side] *= 1 + cover[..., None] * change.astype(
            np.float32
        )


def add_flames(rgb: Array, label: Array, rng: Generator) -> None:
    """Streaked haemorrhages beside vessels, and about as dark."""
    side = min(len(rgb), 128)
    envelope = np.outer(*[np.hanning(side).astype(np.float32)] * 2)
    places = 8 * np.argwhere(label[::8, ::8] > 0.9)
    for place in rng.permutation(places)[: rng.integers(8, 40)]:
        top, left = (place - side // 2 + rng.integers(-20, 21, 2)).clip(0, len(rgb) - side)
        height = envelope + 0.06 * smooth_noise(side, 20, rng) + 0.03 * smooth_noise(side, 5, rng)
        cover = ((height - rng.uniform(0.55, 0.95)) * rng.uniform(5, 20)).clip(0, 1)
        turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), 1)[:, :2]
        linear = turn * [1, rng.uniform(0.3, 0.9)]
        matrix = np.column_stack([linear, side / 2 - linear.sum(axis=1) * side / 2])
        cover = cv2.warpAffine(cover, matrix, (side, side))
        window = np.s_[top : top + side, left : left + side]
        # Blood over blood darkens little more.
        cover *= rng.uniform(0.12, 0.45) * (1 - 0.6 * label[window].clip(0, 1))
        rgb[window] *= 1 - cover[..., None] * np.array([rng.uniform(0.2, 0.7), 1, 0.7], np.float32)


def add_reflex(rgb: Array, label: Array, rng: Generator) -> None:
    middle = ((cv2.GaussianBlur(label, (0, 0), 2.5) - 0.85) / 0.15).clip(0, 1)
    rgb *= (1 + rng.uniform(0.08, 0.3) * middle)[..., None]


def add_eyelashes(rgb: Array, rng: Generator) -> Array:
    """A fan of tapering streaks from the rim, out of focus, and its mask. Vessels show through."""
    side = len(rgb)
    cover = np.zeros((side, side), np.uint8)
    inward, fan = np.exp(2j * np.pi * rng.random()), rng.uniform(-0.3, 1)
    reach, thickness = side * rng.uniform(0.15, 0.45), log_uniform(4.5, 16, rng)
    along = np.linspace(0, 1, 12)
    for place in rng.uniform(-0.4, 0.4, rng.integers(8, 32)):
        root = side * (0.5 + 0.5j + inward * (1j * place - rng.uniform(0.4, 0.52)))
        heading = inward * np.exp(1j * (fan * place + rng.normal(0, 0.1)))
        bent = along + 1j * rng.normal(0, 0.06) * along**2
        spine = root + heading * reach * rng.uniform(0.6, 1.2) * bent
        edge = 1j * heading * thickness * rng.uniform(0.6, 1.3) * (1 - along)
        outline = np.concatenate([spine + edge, (spine - edge)[::-1]])
        cv2.fillPoly(cover, [np.column_stack([outline.real, outline.imag]).astype(np.int32)], 255)
    change = -rng.uniform(0.3, 0.85) if rng.random() < 0.9 else rng.uniform(0.2, 0.8)
    shadow = cv2.GaussianBlur(cover * np.float32(change / 255), (0, 0), log_uniform(1.6, 6, rng))
    rgb *= 1 + shadow[..., None]
    return cover > 0
