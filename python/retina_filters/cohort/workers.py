"""Worker processes on this machine, so that a crash costs one photograph.

They are plain children on pipes. Those of `multiprocessing` would run the caller's script again.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from retina_filters.base import ALLOWED_CPUS
from retina_filters.cohort.result import Stopped
from retina_filters.cohort.task import WORKER_DIED, Failure, Result, Task, Workers

TRIES = 2
# With these, every worker would pin itself to the first CPU.
PINNING_VARIABLES = ("OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY")
WORKER_VARIABLES = {
    # Each library would start a thread for each core, and the other workers need those.
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"),
    # Or glibc returns each photograph's arrays to the system, and the next one faults them in.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
}


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    workers = _LocalWorkers(count)
    try:
        yield workers
    finally:
        workers.close()


class _LocalWorkers:
    def __init__(self, count: int) -> None:
        self._all = [Worker() for _ in range(count)]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    def capacity(self) -> int:
        return len(self._all) + 1  # so that all are busy while one's outputs are written

    def run(self, task: Task[Result]) -> Result | Failure:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.close()


class Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_closed = False
        self._process = _start()

    def run(self, task: Task[Result]) -> Result | Failure:
        for _ in range(TRIES):
            process = self._process
            assert process.stdin and process.stdout
            try:
                pickle.dump(task, process.stdin)
                process.stdin.flush()
                result: Result | Failure = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                with self._lock:
                    if self._is_closed:
                        raise Stopped from None
                    _end(process)
                    self._process = _start()
            else:
                return result
        return Failure(WORKER_DIED)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            _end(self._process)


def _start() -> subprocess.Popen[bytes]:
    environment = {
        name: value for name, value in os.environ.items() if name not in PINNING_VARIABLES
    } | WORKER_VARIABLES
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    # In a session or group of its own, Ctrl-C does not reach it. It ends when its input closes.
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    if hasattr(os, "sched_setaffinity"):  # OpenMP may have pinned the thread that started it
        with suppress(OSError):
            os.sched_setaffinity(process.pid, ALLOWED_CPUS)
    return process


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def serve() -> None:
    # A job scheduler signals every process of a job. Stopping is the parent's to do.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints gets among the replies
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            pickle.dump(pickle.load(sys.stdin.buffer).run(), replies)
            replies.flush()
