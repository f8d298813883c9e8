"""Runs a job on a cohort: plans, sends the work out, and leaves a table whatever happens."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from retina_filters.base.parallel import Outcome, Progress, map_as_completed
from retina_filters.base.process import collector_paused, sigterm_as_interrupt
from retina_filters.cohort.cluster import cluster_workers
from retina_filters.cohort.entry import Entry, look_at_files
from retina_filters.cohort.folder import ResultFolder
from retina_filters.cohort.identity import identify
from retina_filters.cohort.inputs import Inputs, find_inputs, with_masks_from, with_pixel_size
from retina_filters.cohort.job import Job
from retina_filters.cohort.layers import ANATOMY_LAYERS
from retina_filters.cohort.layout import TABLE
from retina_filters.cohort.planning import Plan, plan_run
from retina_filters.cohort.record import Record, read_record, updated_record
from retina_filters.cohort.result import CohortResult, Stopped
from retina_filters.cohort.table import Table, status_of
from retina_filters.cohort.task import Content, Failure, HashTask, RowTask, Workers
from retina_filters.cohort.workers import local_workers
from retina_filters.files.lock import locked
from retina_filters.files.transaction import ERRORS_OF_ONE_NAME, finish_transaction

MAX_COMMIT_TRIES = 3
MANY_FILES = 100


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
    with sigterm_as_interrupt(), ExitStack() as held:
        is_new = not path.exists()  # then bad inputs must not leave an empty folder behind
        if not is_new:
            held.enter_context(_claimed(path, options.report))
        with collector_paused():
            folder = ResultFolder(path, options.report)
            record = _record_for(job, folder, options)
            inputs = _inputs(job, given, folder, options)
        if is_new:
            held.enter_context(_claimed(path, options.report))
            if read_record(path):
                raise ValueError(f"{path} was made by another run just now; run the command again")
        try:
            return _run(replace(job, settings=record["settings"]), inputs, folder, record, options)
        except (Stopped, OSError, KeyboardInterrupt) as error:
            _leave_table(folder, options.report)
            if isinstance(error, OSError):
                raise Stopped(str(error)) from error
            raise
        finally:
            folder.stop()


@contextmanager
def _claimed(path: Path, report: Callable[[str], None]) -> Iterator[None]:
    read_record(path)  # a newer format is refused untouched
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        for note in finish_transaction(path):
            report(note)
        yield


def _record_for(job: Job, folder: ResultFolder, options: RunOptions) -> Record:
    earlier = folder.record
    has_anatomy = job.outputs.intersection(ANATOMY_LAYERS) or (
        earlier and earlier["anatomy_models"]
    )
    anatomy = job.anatomy_hashes if has_anatomy else {}
    return updated_record(
        folder.path, earlier, job.settings, anatomy, redo_masks=options.redo_masks
    )


def _inputs(
    job: Job, given: Sequence[str | os.PathLike[str]], folder: ResultFolder, options: RunOptions
) -> Inputs:
    entries, is_measure = folder.journal.entries.values(), job.command == "measure"
    inputs = find_inputs(given, folder.path, entries, options.report, masks_count=is_measure)
    if options.pixel_size_um:
        inputs = with_pixel_size(options.pixel_size_um, inputs)
    return with_masks_from(options.masks, inputs) if options.masks else inputs


def _run(
    job: Job, inputs: Inputs, folder: ResultFolder, record: Record, options: RunOptions
) -> CohortResult:
    def hash_pixels(sources: Sequence[str]) -> dict[str, Content]:
        if len(sources) > MANY_FILES:
            options.report(f"Comparing the pixels of {len(sources)} files with earlier photographs")
        with _workers(folder.path, len(sources), options) as workers:
            found = map_as_completed(
                lambda source: (source, workers.run(HashTask(source))), sources, workers.capacity
            )
            return {source: content for source, content in found if isinstance(content, Content)}

    with collector_paused():
        identities = identify(inputs, folder.journal.entries.values(), hash_pixels, options.cores)
        folder.begin(record)
        plan = plan_run(folder, record, job, identities, inputs.manifest)
    if plan.todo:
        _work(job, plan.todo, folder, options)
    with collector_paused():
        table = Table(record, folder.journal.entries.values())
        if not folder.has_current_table(record):
            folder.save(record, table)
            folder.remove_leftovers()
        _report_oddities(table, plan, options.report)
        return _result(folder.path, table, plan)


@contextmanager
def _workers(folder: Path, tasks: int, options: RunOptions) -> Iterator[Workers]:
    with (
        cluster_workers(options.scheduler, folder, options.report)
        if options.scheduler
        else local_workers(min(options.cores, tasks)) as workers
    ):
        yield workers


def _work(job: Job, todo: Sequence[Entry], folder: ResultFolder, options: RunOptions) -> None:
    threads = 1 if options.scheduler else options.cores // min(options.cores, len(todo))
    edits: list[int] = []

    def attempt(entry: Entry) -> Outcome[_Item, None]:
        for _ in range(MAX_COMMIT_TRIES):
            before = copy.deepcopy(entry)
            look_at_files(before, str(folder.path), job.outputs)  # the plan may be hours old
            result = workers.run(RowTask(job, before, folder.path, threads))
            if isinstance(result, Failure):
                break
            try:
                if folder.commit(result.entry, before, result.outputs, result.measured):
                    edits.append(result.edits)
                    return Outcome(_Item(entry["file"]), None)
            except OSError as error:
                if error.errno not in ERRORS_OF_ONE_NAME:
                    raise
                result = Failure(f"cannot write its outputs: {error}")
                break
        else:
            result = Failure("its outputs kept changing while it was worked on")
        if result.traceback:
            folder.log(f"{entry['source']}\n{result.traceback}")
        before["state"] = "missing" if result.is_unreachable and before["values"] else "failed"
        before["reason"] = result.reason
        before["key"] = job.narrow_key(before) if result.is_lasting else ""
        folder.commit(before, before, {}, {})
        return Outcome(_Item(entry["file"]), None, result.reason)

    with _workers(folder.path, len(todo), options) as workers:
        try:
            for _ in options.progress(map_as_completed(attempt, todo, workers.capacity), len(todo)):
                pass
        finally:
            folder.stop()
    if any(edits):
        folder.note(f"Took in {sum(edits)} edit(s), to {sum(map(bool, edits))} photograph(s)")


def _leave_table(stopped: ResultFolder, report: Callable[[str], None]) -> None:
    """From the journal on disk, since the run may have stopped between any two steps."""
    stopped.stop()
    with suppress(OSError):  # a full disk leaves no table, which is better than an old one
        finish_transaction(stopped.path)
        folder = ResultFolder(stopped.path, report)
        if folder.record and not folder.is_upgrading and not (folder.path / TABLE).exists():
            folder.begin(folder.record)
            folder.save(folder.record, Table(folder.record, folder.journal.entries.values()))


def _report_oddities(table: Table, plan: Plan, report: Callable[[str], None]) -> None:
    worked_on = {entry["name"] for entry in plan.todo}
    for entry in table.entries[: plan.inputs]:
        if status_of(entry) == "failed" and entry["name"] not in worked_on:
            report(f"Failed: {entry['file']}: {entry['reason']}")
    present = [entry for entry in table.entries if status_of(entry) in ("ok", "rejected")]
    if repeats := len(present) - len({entry["sha256"] for entry in present}):
        report(f"{repeats} photograph(s) are exact copies of others; the sha256 column shows which")
    theirs = [
        entry["name"] + suffix
        for entry in present
        for suffix, file in entry["files"].items()
        if not file["accepted"]
    ]
    if theirs:
        report(
            f"Left {len(theirs)} file(s) alone that we did not write, "
            f"such as {theirs[0]}. They may be out of date."
        )


def _result(path: Path, table: Table, plan: Plan) -> CohortResult:
    statuses = [status_of(entry) for entry in table.entries]
    inputs = list(zip(table.entries, statuses, strict=True))[: plan.inputs or None]
    worked_on = {entry["name"] for entry in plan.todo}
    return CohortResult(
        table=path / TABLE,
        statuses=statuses,
        inputs=plan.inputs,
        done_before=sum(
            status in ("ok", "rejected") and entry["name"] not in worked_on
            for entry, status in inputs[: plan.inputs]
        ),
        flagged=sum(status == "ok" and bool(entry["flags"]) for entry, status in inputs),
        _content=table,
    )
