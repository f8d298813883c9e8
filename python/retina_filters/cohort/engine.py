"""Brings a result folder up to date with its inputs."""

from collections.abc import Sequence
from pathlib import Path

from retina_filters.base.parallel import Progress, work_through
from retina_filters.cohort.folder import TABLE, Entry, ResultFolder, claim, read_record, stamp_of
from retina_filters.cohort.inputs import Input, find_inputs
from retina_filters.cohort.jobs import Job
from retina_filters.cohort.workers import cluster_workers, local_workers


class Stopped(Exception):
    """The run ended early, and can be resumed."""


def run_job_on(
    job: Job,
    given: Sequence[Path],
    output: Path,
    pixel_size_um: float | None,
    scheduler: str | None,
    cores: int,
    progress: Progress,
) -> tuple[list[Entry], int, int]:
    """The inputs' entries, how many were done before, and how many rows other inputs have."""
    if any(path.resolve() == (output / TABLE).resolve() for path in given):
        raise ValueError(f"{output / TABLE} is where the results go, so it cannot be an input")
    record = read_record(output)
    root, inputs = find_inputs(given, record["root"] if record else None, pixel_size_um)
    with claim(output.absolute(), job, root) as folder:
        todo = folder.pending(inputs)
        try:
            if todo:
                _work(todo, job, folder, scheduler, cores, progress)
            earlier = folder.finish(inputs)
        except (OSError, KeyboardInterrupt) as error:
            raise Stopped(str(error)) from error
    return [folder.entries[one.name] for one in inputs], len(inputs) - len(todo), earlier


def _work(
    todo: Sequence[Input],
    job: Job,
    folder: ResultFolder,
    scheduler: str | None,
    cores: int,
    progress: Progress,
) -> None:
    # Taken first, so that a file which changes while it is read is done again next time.
    stamps = {one.name: stamp_of(one.path) for one in todo}
    with (
        cluster_workers(job, folder.path, scheduler)
        if scheduler
        else local_workers(job, folder.path, cores, len(todo))
    ) as workers:
        for outcome in progress(work_through(todo, workers.call, workers.capacity), len(todo)):
            one = outcome.item
            folder.add(
                Entry(
                    one.name, str(one.path), stamps[one.name], outcome.reason, outcome.result or {}
                )
            )
