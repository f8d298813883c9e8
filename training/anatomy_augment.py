"""Moves a whole field of view, and makes it look as if another camera had taken it."""

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.training import camera_faults as camera
from retina_filters.training.randomness import log_uniform, smooth_noise


def placement(center: Array, zoom: float, turn: float, side: int, rng: Generator) -> Array:
    """OpenCV's matrix that takes (x, y) `center` to the middle of a square, mirrored at random."""
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = zoom * rotation * rng.choice([-1, 1], 2) * np.exp(rng.normal(0, 0.03, 2))
    return np.column_stack([linear, side / 2 - linear @ center])


def warp(planes: Array, matrix: Array, side: int) -> Array:
    """From 8 bits to 0-1."""
    moved = cv2.warpAffine(planes, matrix, (side, side), flags=cv2.INTER_LINEAR)
    return np.multiply(moved, np.float32(1 / 255), dtype=np.float32)


def another_camera(rgb: Array, max_blur: float, rng: Generator) -> Array:
    """Square RGB of 0-1."""
    side = len(rgb)
    if rng.random() < 0.85:
        rgb = camera.relight(rgb, rng)
        if rng.random() < 0.3:  # a cast that changes across the field, as from a small pupil
            cast = np.dstack([smooth_noise(side, side / 2.5, rng) for _ in range(3)])
            rgb *= np.exp(np.float32(rng.uniform(0.05, 0.25)) * cast)
        rgb = camera.recolour(rgb, rng)
    if rng.random() < 0.45:
        rgb = cv2.GaussianBlur(rgb, (0, 0), log_uniform(0.4, max_blur, rng))
    return camera.record(rgb, rng) if rng.random() < 0.5 else rgb


def as_levels(rgb: Array) -> Array:
    return np.asarray(rgb.clip(0, 1) * 65535, np.uint16)
