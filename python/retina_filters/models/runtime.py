"""Runs a model's graph in ONNX Runtime."""

import ctypes
import os
from typing import Any

import numpy as np

from retina_filters.base.arrays import Array, FloatImage

GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")
MAX_SESSIONS = 4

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


def run_graph(graph: bytes, threads: int, batch: FloatImage) -> Array:
    session = _session(graph, threads)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: batch})[0])


def _session(graph: bytes, threads: int) -> Any:
    import onnxruntime

    key = (graph, threads)
    if (session := _sessions.get(key)) is None:
        onnxruntime.disable_telemetry_events()  # for a program that imported it before us
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that went on spinning would slow the core's next step.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers = [name for name in onnxruntime.get_available_providers() if name in GPUS]
        session = onnxruntime.InferenceSession(graph, options, [*providers, "CPUExecutionProvider"])
        if len(_sessions) >= MAX_SESSIONS:
            _sessions.clear()
        _sessions[key] = session
    return session
