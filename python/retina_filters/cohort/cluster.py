"""Workers on a Dask cluster. Every machine must see the inputs and the folder at the same paths."""

import os
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from retina_filters import __version__
from retina_filters.cohort.result import Stopped
from retina_filters.cohort.task import WORKER_DIED, Failure, Finished, Task, Workers

MIN_IN_FLIGHT = 64  # hides latency, and feeds workers that join later
SECONDS_BETWEEN_LOOKS = 2


@contextmanager
def cluster_workers(address: str, report: Callable[[str], None]) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError as error:
        raise ValueError("--scheduler needs Dask: pip install '.[cluster]'") from error
    release = __version__

    # Dask sends a local function by value, so this runs on a worker of any release.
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
        return pickle.dumps(pickle.loads(task).run())

    def run(task: Task) -> Finished | Failure:
        try:  # the scheduler itself retries the tasks of a worker that dies
            future = client.submit(run_there, pickle.dumps(task), str(task.folder), pure=False)
            reply = wait_for(future)
        except KilledWorker:
            return Failure(WORKER_DIED)
        except Exception as error:  # a task reports its own faults, so this is the cluster's
            raise Stopped(f"the scheduler at {address} was lost: {error!r}") from error
        if isinstance(reply, str):
            raise Stopped(reply)
        result: Finished | Failure = pickle.loads(reply)
        return result

    def wait_for(future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                return future.result(SECONDS_BETWEEN_LOOKS)
            watch.look()

    with Client(address, set_as_default=False) as client:
        watch = _Watch(client, address, report)
        yield Workers(run, max(MIN_IN_FLIGHT, 2 * watch.look()))


class _Watch:
    """Says so when the cluster has no workers, which would otherwise look like a hang."""

    def __init__(self, client: Any, address: str, report: Callable[[str], None]) -> None:
        self._client, self._address, self._report = client, address, report
        self._lock = threading.Lock()
        self._has_said = False

    def look(self) -> int:
        """The number of the workers' threads."""
        with self._lock:
            if self._client.status != "running":
                raise ConnectionError("the connection has closed")
            threads: int = sum(self._client.nthreads().values())
            if not threads and not self._has_said:
                self._report(f"Waiting for workers to join {self._address}")
            self._has_said = not threads
            return threads
