"""Other processes."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

import retina_filters as rf

IS_WINDOWS = sys.platform == "win32"
KILL = signal.SIGTERM if IS_WINDOWS else signal.SIGKILL  # neither can be caught
needs_fork = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no fork")


def allowed_cpus():
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def process(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
    with subprocess.Popen(
        command,
        stderr=subprocess.DEVNULL,
        preexec_fn=None if IS_WINDOWS else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as started:
        try:
            yield started
        finally:
            started.kill()


@dataclass
class DyingTask:
    """Kills its worker so many times, and then gives the CPUs that it may use."""

    graves: Path
    deaths: int

    def run(self):
        print("noise from a library", flush=True)
        if len(list(self.graves.iterdir())) < self.deaths:
            (self.graves / str(os.getpid())).touch()
            os.kill(os.getpid(), KILL)
        return allowed_cpus()


class SettingsTask:
    """Gives the most threads that a library of its worker would start, and a memory setting."""

    def run(self):
        import cv2

        threads = max(rf.build_info().threads, cv2.getNumThreads())
        return threads, os.environ["MALLOC_TRIM_THRESHOLD_"]
