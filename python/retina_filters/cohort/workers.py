"""Where jobs run: in worker processes, so that a crash costs one photograph, or on a cluster."""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from retina_filters.cohort.inputs import Input
from retina_filters.cohort.jobs import Job, Values, run_job

DIED = "its worker died each time that it tried this photograph"


class Workers(NamedTuple):
    """`call` blocks, and may be called from `capacity` threads at once."""

    call: Callable[[Input, int], Values]
    capacity: int


@contextmanager
def local_workers(job: Job, folder: Path, cores: int, photographs: int) -> Iterator[Workers]:
    if photographs == 1:  # starting a process would take longer than the work
        yield Workers(lambda photograph, threads: run_job(job, photograph, folder, threads), cores)
        return

    def start() -> ProcessPoolExecutor:
        # A pool for each process: a shared one would not tell whose photograph killed it.
        pools.append(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent))
        return pools[-1]

    def call(photograph: Input, threads: int) -> Values:
        pool = idle.get()
        try:
            for _ in range(2):
                try:
                    return pool.submit(run_job, job, photograph, folder, threads).result()
                except BrokenExecutor:
                    pool = start()
            raise ValueError(DIED)
        finally:
            idle.put(pool)

    pools: list[ProcessPoolExecutor] = []
    idle: queue.SimpleQueue[ProcessPoolExecutor] = queue.SimpleQueue()
    for _ in range(min(cores, photographs)):
        idle.put(start())
    try:
        yield Workers(call, cores)
    finally:
        for pool in pools:
            pool.shutdown()


@contextmanager
def cluster_workers(job: Job, folder: Path, address: str) -> Iterator[Workers]:
    """Every machine must see the inputs and the folder at the same paths."""
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError as error:
        raise ValueError("--scheduler needs Dask: pip install '.[cluster]'") from error

    def call(photograph: Input, _: int) -> Values:
        try:  # the scheduler itself retries the tasks of a worker that dies
            values: Values = client.submit(
                _run_on_shared, job, photograph, folder, pure=False
            ).result()
        except KilledWorker as error:
            raise ValueError(DIED) from error
        return values

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1)
        # More than there are threads now, to hide latency and to feed workers that join later.
        yield Workers(call, max(64, 2 * sum(client.nthreads().values())))


def _run_on_shared(job: Job, photograph: Input, folder: Path) -> Values:
    if not folder.is_dir():
        raise ValueError(f"a worker cannot see {folder}; the cluster needs shared storage")
    return run_job(job, photograph, folder, 1)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
