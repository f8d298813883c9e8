"""A result folder that a run holds. All changes to its files go through here."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from retina_filters.cohort.content import digest, file_digest, output_stamp
from retina_filters.cohort.entry import Entry
from retina_filters.cohort.journal import Journal, announce_outputs, append_line, read_journal
from retina_filters.cohort.layout import JOURNAL, LOCK, LOG, RECORD, TABLE
from retina_filters.cohort.rearranging import Rearrangement
from retina_filters.cohort.record import FOLDER_FORMAT, Record, read_record
from retina_filters.cohort.result import Stopped
from retina_filters.cohort.table import Table
from retina_filters.cohort.transaction import Move, finish_transaction, transact
from retina_filters.files.tables import encode_table
from retina_filters.files.write import PARTIAL, sync_folder, wait_for_release, written_beside


@contextmanager
def claim(path: Path) -> Iterator[None]:
    """Hold the folder against other runs. The system frees the lock when a process dies."""
    from filelock import FileLock, Timeout

    read_record(path)  # a newer format is refused untouched
    path.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path / LOCK).acquire(blocking=False)
    except Timeout as error:
        raise ValueError(f"{path} is in use by another run") from error
    with held:
        finish_transaction(path)
        yield


class ResultFolder:
    """Opening one changes nothing. It must be claimed before anything is saved."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self.path, self._report = path, report
        self.stored_record = read_record(path)
        self.journal = read_journal(path, self.stored_record) if self.stored_record else Journal()
        self._lock = threading.Lock()
        self._is_stopped = False

    def remove_leftovers(self) -> None:
        """Outputs that were put in place by a run that died before it could enter them."""
        for name, hashes in self.journal.unfinished.items():
            for suffix, written in hashes.items():
                path = self.path / (name + suffix)
                if path.is_file() and file_digest(str(path)) == written:
                    path.unlink()
        self.journal.has_changed |= bool(self.journal.unfinished)
        self.journal.unfinished.clear()

    def remove_partials(self, entries: Iterable[Entry]) -> None:
        for parent in {os.path.dirname(entry["name"]) for entry in entries}:
            for partial in (self.path / parent).glob(f".*{PARTIAL}"):
                partial.unlink(missing_ok=True)

    def save(
        self, record: Record, table: Table | None, changes: Rearrangement | None = None
    ) -> None:
        """Write the journal and the record in one step with the moves.

        With no table, the old one goes: until the run ends it would be older than the masks.
        """
        changes = changes or Rearrangement(self.path)
        files = {JOURNAL: self.journal.encode()} if self.journal.has_changed else {}
        if self.stored_record and self.stored_record["format_version"] < FOLDER_FORMAT:
            self._keep_format_1(changes)
        elif (self.path / TABLE).exists():
            if file_digest(str(self.path / TABLE)) != record["table"] and output_stamp(
                str(self.path / TABLE)
            ):
                changes.set_aside(TABLE, "it is not as we wrote it")
            elif table is None:
                changes.moves.append(Move(TABLE, None))
        if table:
            files[TABLE] = encode_table(table.rows, table.names)
            record["table"] = digest(files[TABLE])
        files[RECORD] = json.dumps(record, indent=1).encode()
        if changes.moves or any(not self._holds(name, data) for name, data in files.items()):
            transact(self.path, changes.moves, files)
        self.stored_record, self.journal.has_changed = record, False
        for note in changes.notes:
            self._report(note)
            self.log(note)

    def commit(self, entry: Entry, outputs: Mapping[str, bytes], before: Entry) -> bool:
        """Put the outputs on disk, and then enter them. False if the user got there first."""
        paths = {suffix: self.path / (entry["name"] + suffix) for suffix in outputs}
        with ExitStack() as stack:
            partials = {
                suffix: stack.enter_context(written_beside(path, outputs[suffix]))
                for suffix, path in paths.items()
            }
            for suffix, path in paths.items():
                wait_for_release(path.parent, (partials[suffix].name, path.name))
            with self._lock:
                if self._is_stopped:
                    raise Stopped
                for suffix, path in paths.items():
                    seen = before["files"].get(suffix)
                    if output_stamp(str(path)) != (seen["stamp"] if seen else []):
                        return False
                if paths:
                    announce_outputs(
                        self.path,
                        entry["name"],
                        {suffix: entry["written"][suffix] for suffix in paths},
                    )
                for suffix, path in paths.items():
                    partials[suffix].replace(path)
                    entry["files"][suffix]["stamp"] = output_stamp(str(path))
                for parent in {path.parent for path in paths.values()}:
                    sync_folder(parent)
                append_line(self.path, entry)
                self.journal.entries[entry["name"]] = entry
                self.journal.has_changed = True
        return True

    def stop(self) -> None:
        """Wait for a commit that is under way, and take no more."""
        with self._lock:
            self._is_stopped = True

    def log(self, text: str) -> None:
        with (self.path / LOG).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S%z} {text}\n")

    def _keep_format_1(self, changes: Rearrangement) -> None:
        """Its numbers may have been published, and its table may hold the user's notes."""
        for name in (TABLE, JOURNAL, RECORD):
            if output_stamp(str(self.path / name)):
                changes.set_aside(name, "the folder was upgraded from format 1")

    def _holds(self, name: str, data: bytes) -> bool:
        path = self.path / name
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
