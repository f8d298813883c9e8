"""Runs a model's graph in ONNX Runtime."""

import ctypes
import os
from typing import Any

import numpy as np

from retina_filters.base.arrays import Array, FloatImage
from retina_filters.base.checks import check_int

GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")
MAX_SESSIONS = 8
MAX_STRIDE = 256
FATAL_ONLY = 4  # a log level; every error comes back as an exception too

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


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)


def run_graph(graph: bytes, threads: int, batch: FloatImage) -> Array:
    session = _session(graph, threads)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: batch})[0])


def check_graph(graph: bytes, channels: int, outputs: int, stride: int) -> None:
    """Refuse a graph that is damaged, needs another file, or does not fit its settings."""
    stride = check_int("stride", stride, 1, MAX_STRIDE)
    # An odd multiple shows a stride that is too small for the graph.
    batch = np.zeros((1, 3 * stride, 4 * stride, channels), np.float32)
    try:
        logits = run_graph(graph, 1, batch)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # ONNX Runtime's exceptions share no base
        raise ValueError(
            "its network is damaged, does not fit its settings, or is not self-contained "
            f"and keeps weights in an external file ({error})"
        ) from error
    if logits.shape != (*batch.shape[:3], outputs) or not np.isfinite(logits).all():
        raise ValueError("its network does not give a finite number for each pixel and output")


def _session(graph: bytes, threads: int) -> Any:
    import onnxruntime

    key = (graph, threads)
    if (session := _sessions.get(key)) is None:
        onnxruntime.disable_telemetry_events()  # for a program that imported it before us
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that went on spinning would slow the core's next step.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # A graph may name files for its weights, which its hash would not cover. No file can lie
        # in this "folder"; the default is the working folder.
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", os.devnull
        )
        options.log_severity_level = FATAL_ONLY
        providers = [name for name in onnxruntime.get_available_providers() if name in GPUS]
        session = onnxruntime.InferenceSession(graph, options, [*providers, "CPUExecutionProvider"])
        if len(_sessions) >= MAX_SESSIONS:
            _sessions.clear()
        _sessions[key] = session
    return session
