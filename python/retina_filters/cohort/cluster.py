"""Workers on a Dask cluster. Every machine must see the inputs and the folder at the same paths.

Each of Dask's threads hands its tasks to a worker process of ours. That has our settings for memory
and threads, and its crash is not Dask's, which would blame every task that was waiting there.
"""

import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from retina_filters import __version__
from retina_filters.cohort.result import Stopped
from retina_filters.cohort.task import WORKER_DIED, Failure, Result, Task, Workers
from retina_filters.cohort.workers import Worker

MIN_IN_FLIGHT = 64  # hides latency
SECONDS_BETWEEN_LOOKS = 2

_idle: list[Worker] = []  # in a Dask worker. They end with it, as their pipes close


@contextmanager
def cluster_workers(address: str, folder: Path, report: Callable[[str], None]) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise ValueError("--scheduler needs Dask: pip install '.[cluster]'") from error
    with Client(address, set_as_default=False) as client:
        yield _Cluster(client, address, str(folder), report)
        with suppress(Exception):  # the run is done, and this only gives memory back
            client.run(_end_idle_workers)


class _Cluster:
    def __init__(
        self, client: Any, address: str, folder: str, report: Callable[[str], None]
    ) -> None:
        self._client, self._address, self._folder, self._report = client, address, folder, report
        self._threads, self._next_look = -1, 0.0
        self._suspects = threading.Lock()
        self._run_there = _remote_function(__version__)

    def capacity(self) -> int:
        """Follow the cluster's size. Say so when it is empty, which would look like a hang."""
        if time.monotonic() >= self._next_look:
            with self._stopping_if_lost():
                if self._client.status != "running":
                    raise ConnectionError("the connection has closed")
                threads = sum(self._client.nthreads().values())
            if threads == 0 != self._threads:
                self._report(f"Waiting for workers to join {self._address}")
            self._threads, self._next_look = threads, time.monotonic() + SECONDS_BETWEEN_LOOKS
        return max(MIN_IN_FLIGHT, 2 * self._threads)

    def run(self, task: Task[Result]) -> Result | Failure:
        if (reply := self._submit(task)) is None:
            # Dask gave up on all the tasks of a dying worker. Alone, only the guilty one fails.
            with self._suspects:
                reply = self._submit(task)
        if isinstance(reply, str):
            raise Stopped(reply)
        result: Result | Failure = Failure(WORKER_DIED) if reply is None else pickle.loads(reply)
        return result

    def _submit(self, task: Task[Result]) -> bytes | str | None:
        """Return the task's reply, a fault of the cluster's, or None if its workers kept dying."""
        from distributed import KilledWorker

        with self._stopping_if_lost(), suppress(KilledWorker):
            data = pickle.dumps(task)
            future = self._client.submit(self._run_there, data, self._folder, pure=False)
            while self._client.status == "running":
                with suppress(TimeoutError):
                    reply: bytes | str = future.result(SECONDS_BETWEEN_LOOKS)
                    return reply
            raise ConnectionError("the connection has closed")
        return None

    @contextmanager
    def _stopping_if_lost(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a task reports its own faults, so this is the cluster's
            raise Stopped(f"the scheduler at {self._address} was lost: {error!r}") from error


def _remote_function(release: str) -> Callable[[bytes, str], bytes | str]:
    """Dask sends a local function by value, so this one runs on a worker of any release."""

    def run_there(task: bytes, folder: str) -> bytes | str:
        from importlib import import_module

        try:
            own = import_module("retina_filters").__version__
        except ImportError:
            return "a worker does not have retina_filters"
        if own != release:
            return f"a worker has retina_filters {own}, and this is {release}"
        if not os.path.isdir(folder):
            return f"a worker cannot see {folder}; the cluster needs shared storage"
        reply: bytes = import_module("retina_filters.cohort.cluster").run_in_own_process(task)
        return reply

    return run_there


def run_in_own_process(task: bytes) -> bytes:
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    try:
        return pickle.dumps(worker.run(pickle.loads(task)))
    finally:
        _idle.append(worker)


def _end_idle_workers() -> None:
    while _idle:
        _idle.pop().close()
