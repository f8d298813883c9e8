"""Runs a model's graph in ONNX Runtime."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from retina_filters.image import FloatImage
from retina_filters.network.model import NetworkModel

GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")
MOST_PIXELS = 4096 * 4096 // 4
MOST_SESSIONS = 4

# By process. Those from before a fork are kept but never touched: their threads are gone, so
# running or freeing them would hang.
_sessions: dict[int, dict[tuple[bytes, int], Any]] = {}


def predict(model: NetworkModel, inputs: FloatImage, threads: int) -> FloatImage:
    """(h, w) probabilities from (h, w, channels) inputs."""
    session = _session(model, threads)
    name = session.get_inputs()[0].name
    return probabilities(lambda batch: session.run(None, {name: batch})[0], inputs, model.stride)


def probabilities(
    network: Callable[[FloatImage], Any], inputs: FloatImage, stride: int
) -> FloatImage:
    height, width, _ = inputs.shape
    if height * width > MOST_PIXELS:
        raise ValueError(
            f"img gives this model {width}×{height} pixels to work on, and the limit is "
            f"{MOST_PIXELS:,}; it was trained on far smaller photographs"
        )
    margins = [(0, -height % stride), (0, -width % stride), (0, 0)]
    padded = np.pad(inputs, margins) if height % stride or width % stride else inputs
    result: FloatImage = np.negative(np.asarray(network(padded[None]))[0, :height, :width, 0])
    np.exp(result.clip(None, 80, out=result), out=result)
    result += 1
    return np.reciprocal(result, out=result)


def _session(model: NetworkModel, threads: int) -> Any:
    import onnxruntime

    own = _sessions.setdefault(os.getpid(), {})
    key = (model.graph, threads)
    if (session := own.get(key)) is None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that went on spinning would slow the core's next step.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers = [name for name in onnxruntime.get_available_providers() if name in GPUS]
        session = onnxruntime.InferenceSession(
            model.graph, options, [*providers, "CPUExecutionProvider"]
        )
        if len(own) >= MOST_SESSIONS:
            own.clear()
        own[key] = session
    return session
