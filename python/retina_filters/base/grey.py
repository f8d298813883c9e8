"""A photograph as one channel of 8 bits."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from retina_filters import _core
from retina_filters.base.image_rule import Photograph

GreyWeights: TypeAlias = tuple[float, float, float]  # of red, green and blue

LUMA = (0.299, 0.587, 0.114)
GREEN = (0.0, 1.0, 0.0)


def to_grey(photo: Photograph, weights: GreyWeights, threads: int) -> NDArray[np.uint8]:
    return _core.to_grey(photo, weights, threads)
