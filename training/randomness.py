"""Random draws that the augmentations share."""

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array


def log_uniform(low: float, high: float, rng: Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth_noise(side: int, grain: float, rng: Generator) -> Array:
    """Smooth noise of unit spread, with features about `grain` pixels across."""
    coarse = rng.standard_normal((max(2, round(side / grain)),) * 2, np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
