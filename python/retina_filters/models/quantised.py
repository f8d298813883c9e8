"""A network in 8 bits, as a model file holds it and as the core runs it.

Tensor 0 is the input, and tensor i + 1 the output of layer i. cpp/network/network.hpp has the sums.
"""

import functools
import io
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retina_filters import _core
from retina_filters.base.arrays import FloatImage
from retina_filters.models.archive import read_arrays

MAX_WEIGHT = 63  # AVX2 adds two products in 16 bits, and all targets must agree
NO_RESIDUAL = -1
ARRAYS = ("weights", "scale", "offset", "residual_scale", "zero")


class Step(IntEnum):
    SAME = 0
    HALVING = 1
    DOUBLING = 2


class InputLevels(NamedTuple):
    gain: FloatImage
    zero: NDArray[np.uint8]


class Layer(NamedTuple):
    source: int
    residual: int | None
    side: int
    step: Step
    weights: NDArray[np.int8]
    scale: FloatImage
    offset: FloatImage
    residual_scale: FloatImage
    zero: NDArray[np.uint8]


def encode_quantised(levels: InputLevels, layers: Sequence[Layer]) -> bytes:
    """An .npz archive: a row of `shapes` for each layer, and all layers' arrays end to end."""
    shapes = [
        (
            one.source,
            NO_RESIDUAL if one.residual is None else one.residual,
            one.side,
            one.step,
            len(one.scale),
            one.weights.size,
        )
        for one in layers
    ]
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(one, name).ravel() for one in layers]) for name in ARRAYS
    }
    archive = io.BytesIO()
    np.savez(
        archive,
        input_gain=levels.gain,
        input_zero=levels.zero,
        shapes=np.array(shapes, np.int32),
        **joined,
    )
    return archive.getvalue()


@functools.lru_cache(maxsize=8)
def core_network(data: bytes) -> _core.Network:
    """Raises ValueError if the layers do not fit each other."""
    arrays = read_arrays(data)
    shapes = arrays["shapes"]
    ends = {name: shapes[:, -1 if name == "weights" else -2].cumsum()[:-1] for name in ARRAYS}
    parts = zip(*(np.split(arrays[name], ends[name]) for name in ARRAYS), strict=True)
    layers = [
        Layer(source, None if residual == NO_RESIDUAL else residual, side, Step(step), *own)
        for (source, residual, side, step, _, _), own in zip(shapes.tolist(), parts, strict=True)
    ]
    return _core.Network(InputLevels(arrays["input_gain"], arrays["input_zero"]), layers)
