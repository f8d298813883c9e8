"""Runs a job on a cohort: plans, sends the work out, and leaves a table whatever happens."""

import copy
import errno
import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from retina_filters.base.parallel import Outcome, Progress, map_ahead
from retina_filters.cohort.cluster import cluster_workers
from retina_filters.cohort.entry import EDITABLE, Entry, is_users, look_at_files
from retina_filters.cohort.folder import ResultFolder, claim
from retina_filters.cohort.inputs import Inputs, find_inputs, with_masks_from
from retina_filters.cohort.job import ANATOMY_OUTPUTS, Job
from retina_filters.cohort.layout import TABLE
from retina_filters.cohort.planning import plan_run
from retina_filters.cohort.record import (
    FOLDER_FORMAT,
    enter_anatomy_models,
    read_record,
    updated_record,
)
from retina_filters.cohort.result import CohortResult, Stopped
from retina_filters.cohort.table import Table
from retina_filters.cohort.task import Failure, Task
from retina_filters.cohort.transaction import finish_transaction
from retina_filters.cohort.workers import local_workers
from retina_filters.measurement.columns import PIXEL_SIZE

MAX_COMMIT_TRIES = 3
# Any other error in writing, such as a full disk, would meet the next photograph too.
ERRORS_OF_ONE_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EINVAL)


@dataclass(frozen=True)
class RunOptions:
    masks: Path | None
    pixel_size_um: float | None
    redo_masks: bool
    scheduler: str | None
    cores: int
    progress: Progress
    report: Callable[[str], None]


class _Item(NamedTuple):
    name: str


def run_job(
    job: Job, given: Sequence[str | os.PathLike[str]], path: Path, options: RunOptions
) -> CohortResult:
    # The collector would walk a large journal's million containers again and again.
    with _sigterm_as_interrupt(), _garbage_collection(enabled=False):
        return _run(job, given, path, options)


def _run(
    job: Job, given: Sequence[str | os.PathLike[str]], path: Path, options: RunOptions
) -> CohortResult:
    with ExitStack() as held:
        is_new = not path.exists()  # then bad inputs must not leave an empty folder behind
        if not is_new:
            held.enter_context(claim(path))
        folder = ResultFolder(path, options.report)
        record = updated_record(path, folder.stored_record, job.settings, options.redo_masks)
        if job.anatomy and (record["anatomy_models"] or job.outputs & ANATOMY_OUTPUTS):
            hashes = {task: model.sha256 for task, model in job.anatomy.items()}
            enter_anatomy_models(path, record, hashes, options.redo_masks)
        inputs = _inputs(job, given, folder, options)
        if is_new:
            held.enter_context(claim(path))
            if read_record(path):
                raise ValueError(f"{path} was made by another run just now; run the command again")
        try:
            plan = plan_run(folder, record, job, inputs, options.pixel_size_um, options.cores)
            if plan.todo:
                with _garbage_collection(enabled=True):
                    _work(job, plan.todo, folder, options)
            table = Table(record, folder.journal.entries.values())
            folder.save(record, table)
        except (Stopped, OSError, KeyboardInterrupt) as error:
            _leave_table(folder, options.report)
            if isinstance(error, OSError):
                raise Stopped(str(error)) from error
            raise
        finally:
            folder.stop()
    _report_oddities(table, job, options.report)
    worked_on = {entry["name"] for entry in plan.todo}
    done_before = sum(
        entry["state"] == "done" and entry["name"] not in worked_on
        for entry in table.entries[: len(plan.listed)]
    )
    return CohortResult(path / TABLE, table.rows, len(plan.listed), done_before)


def _inputs(
    job: Job, given: Sequence[str | os.PathLike[str]], folder: ResultFolder, options: RunOptions
) -> Inputs:
    known = {entry["source"] for entry in folder.journal.entries.values()}
    inputs = find_inputs(
        given, folder.path, known, options.report, masks_count=job.command == "measure"
    )
    if options.pixel_size_um and any(one.pixel_size_um for one in inputs.photographs):
        raise ValueError(f"the manifest has a {PIXEL_SIZE.name} column; leave out --pixel-size-um")
    return with_masks_from(options.masks, inputs) if options.masks else inputs


def _work(job: Job, todo: Sequence[Entry], folder: ResultFolder, options: RunOptions) -> None:
    count = min(options.cores, len(todo))
    threads = 1 if options.scheduler else options.cores // count

    def attempt(entry: Entry) -> Outcome[_Item, None]:
        for _ in range(MAX_COMMIT_TRIES):
            before = copy.deepcopy(entry)
            look_at_files(before, str(folder.path), job.suffixes)  # the plan may be hours old
            result = workers.run(Task(job, before, folder.path, threads))
            if isinstance(result, Failure):
                break
            result.entry["state"] = "done"
            try:
                if folder.commit(result.entry, result.outputs, before):
                    return Outcome(_Item(entry["name"]), None)
            except OSError as error:
                if error.errno not in ERRORS_OF_ONE_NAME:
                    raise
                result = Failure(f"cannot write its outputs: {error}")
                break
        else:
            result = Failure("its outputs kept changing while it was worked on")
        if result.traceback:
            folder.log(f"{entry['source']}\n{result.traceback}")
        before["state"] = "missing" if result.is_unreachable and before["stages"] else "failed"
        before["reason"] = result.reason
        folder.commit(before, {}, before)
        return Outcome(_Item(entry["name"]), None, result.reason)

    with (
        cluster_workers(options.scheduler, options.report)
        if options.scheduler
        else local_workers(count) as workers
    ):
        try:
            outcomes = map_ahead(attempt, todo, workers.capacity, 3 * workers.capacity)
            for _ in options.progress(outcomes, len(todo)):
                pass
        finally:
            folder.stop()


def _leave_table(stopped: ResultFolder, report: Callable[[str], None]) -> None:
    """From the journal on disk, since the run may have stopped between any two steps."""
    stopped.stop()
    with suppress(OSError):  # a full disk leaves no table, which is better than an old one
        finish_transaction(stopped.path)
        folder = ResultFolder(stopped.path, report)
        record = folder.stored_record
        if (
            record
            and record["format_version"] == FOLDER_FORMAT
            and not (folder.path / TABLE).exists()
        ):
            folder.remove_leftovers()
            folder.save(record, Table(record, folder.journal.entries.values()))


def _report_oddities(table: Table, job: Job, report: Callable[[str], None]) -> None:
    present = [entry for entry in table.entries if entry["state"] == "done"]
    if repeats := len(present) - len({entry["sha256"] for entry in present}):
        report(f"{repeats} photograph(s) are exact copies of others; the sha256 column shows which")
    theirs = [
        entry["name"] + suffix
        for entry in present
        for suffix in job.outputs - EDITABLE.keys()
        if is_users(entry, suffix)
    ]
    if theirs:
        report(
            f"Left {len(theirs)} file(s) alone that we did not write, "
            f"such as {theirs[0]}. They may be out of date."
        )


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if is_ours:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextmanager
def _garbage_collection(*, enabled: bool) -> Iterator[None]:
    restore = gc.enable if gc.isenabled() else gc.disable
    (gc.enable if enabled else gc.disable)()
    try:
        yield
    finally:
        restore()
