"""Runs a model's graph in ONNX Runtime."""

import ctypes
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from retina_filters.image import FloatImage
from retina_filters.network.model import NetworkModel

GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")
MOST_PIXELS = 4096 * 4096 // 4
MOST_SESSIONS = 4

# ONNX Runtime reads this once, as it starts. Without it, it stores a device id and a queue of
# events under the home folder, and uploads them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_sessions: dict[tuple[bytes, int], Any] = {}


def _abandon_sessions() -> None:
    """A forked child lacks the sessions' threads, so running or freeing one would hang.

    The extra reference keeps even the interpreter's exit from freeing them.
    """
    for session in _sessions.values():
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    _sessions.clear()


os.register_at_fork(after_in_child=_abandon_sessions)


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

    key = (model.graph, threads)
    if (session := _sessions.get(key)) is None:
        onnxruntime.disable_telemetry_events()  # for a program that imported it before us
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that went on spinning would slow the core's next step.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers = [name for name in onnxruntime.get_available_providers() if name in GPUS]
        session = onnxruntime.InferenceSession(
            model.graph, options, [*providers, "CPUExecutionProvider"]
        )
        if len(_sessions) >= MOST_SESSIONS:
            _sessions.clear()
        _sessions[key] = session
    return session
