"""A result folder. All changes to its files go through here."""

import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from retina_filters.cohort.entry import Entry, Replacement, hash_seen, is_disposable, layers_in
from retina_filters.cohort.journal import Journal, append_line, read_journal
from retina_filters.cohort.layout import FOLDER_SUFFIXES, JOURNAL, LOG, MEASURED, RECORD, TABLE
from retina_filters.cohort.names import Names
from retina_filters.cohort.record import Record, read_record
from retina_filters.cohort.result import Stopped
from retina_filters.cohort.table import Table
from retina_filters.cohort.upgrade import upgrade
from retina_filters.files.content import digest, output_digest, output_stamp
from retina_filters.files.transaction import ERRORS_OF_ONE_NAME, Move, transact
from retina_filters.files.write import (
    PARTIAL,
    sync_folder,
    wait_for_release,
    write_atomically,
    write_beside,
)


class ResultFolder:
    """Opening one changes nothing. It must be locked before anything is saved."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self.path, self._report = path, report
        self.names = Names(path)
        self.record = read_record(path)
        self.journal = read_journal(path) if self.record else Journal()
        self._finish_upgrade = self.record and upgrade(path, self.record, self.journal)
        self._lock = threading.Lock()
        self._is_stopped = False

    @property
    def is_upgrading(self) -> bool:
        return self._finish_upgrade is not None

    def begin(self, record: Record) -> None:
        """Finish what opening the folder began, and what a run that died left half done."""
        if self._finish_upgrade:
            self.note(self._finish_upgrade(self.keep_copy))
            self._finish_upgrade = None
            record["table"] = output_digest(str(self.path / TABLE))  # it has its copy now
        for entry in self.journal.entries.values():
            if "placing" in entry:
                self.journal.has_changed = True
                try:
                    self._place(entry, is_resumed=True)
                except OSError as error:  # one bad name costs its own row, when that is done again
                    if error.errno not in ERRORS_OF_ONE_NAME:
                        raise

    def has_current_table(self, record: Record) -> bool:
        return (
            record == self.record
            and not self.journal.has_changed
            and output_digest(str(self.path / TABLE)) == record["table"]
            and self.journal.digest == record["journal"]
            and bool(record["table"])
        )

    def save(self, record: Record, table: Table | None, moves: Sequence[Move] = ()) -> None:
        """Write the journal and the record in one step with the moves.

        With no table, the old one goes: until the run ends it would be older than the masks.
        """
        files, moves = {JOURNAL: self.journal.encode()}, list(moves)
        if stored_table := output_digest(str(self.path / TABLE)):
            if stored_table != record["table"]:
                kept = self.keep_copy(TABLE)
                self.note(f"Set {TABLE} aside as {kept}: it is not as we wrote it")
            if table is None:
                moves.append(Move(TABLE, None))
        if table:
            files[TABLE] = table.encode()
            record["table"], record["journal"] = digest(files[TABLE]), self.journal.digest
        files[RECORD] = json.dumps(record, indent=1).encode()
        changed = {
            name: data
            for name, data in files.items()
            if output_digest(str(self.path / name)) != digest(data)
        }
        for note in transact(self.path, moves, changed):
            self.note(note)
        self.record, self.journal.has_changed = record, False

    def commit(
        self,
        entry: Entry,
        before: Entry,
        outputs: Mapping[str, bytes],
        measured: Mapping[str, bytes],
    ) -> bool:
        """Enter a row and put its outputs in place. Return False if the user got there first.

        An empty output is deleted. The row is entered first, with the hidden files that hold its
        outputs, so that after a crash the next run can finish the step.
        """
        stem = f"{self.path}/{entry['name']}"
        for name, data in measured.items():
            write_atomically(self.path / MEASURED / name, data)
        partials = {
            suffix: write_beside(Path(stem + suffix), data) if data else None
            for suffix, data in outputs.items()
        }
        for suffix, partial in partials.items():
            wait_for_release(self.path, [stem + suffix, *([str(partial)] if partial else [])])
        sync_folder(Path(stem).parent)
        with self._lock:
            stamps = {suffix: file["stamp"] for suffix, file in before["files"].items()}
            is_too_late = bool(outputs) and any(
                output_stamp(stem + suffix) != stamps.get(suffix, "")
                for suffix in {*outputs, *layers_in(entry)}
            )
            if self._is_stopped or is_too_late:
                for partial in filter(None, partials.values()):
                    partial.unlink()
                if self._is_stopped:
                    raise Stopped
                return False
            for suffix in outputs:
                if (seen := hash_seen(before, suffix)) and not is_disposable(before, suffix, seen):
                    kept = self.keep_copy(entry["name"] + suffix)
                    self.note(f"Set your {entry['name']}{suffix} aside as {kept}: it is replaced")
            entry["placing"] = {
                suffix: Replacement(
                    partial=partial.name if partial else "", replaces=hash_seen(before, suffix)
                )
                for suffix, partial in partials.items()
            }
            append_line(self.path, entry)
            self._place(entry, is_resumed=False)
            self.journal.entries[entry["name"]] = entry
            self.journal.has_changed = True
        sync_folder(Path(stem).parent)
        return True

    def _place(self, entry: Entry, *, is_resumed: bool) -> None:
        placing = entry.pop("placing")
        for suffix in placing.keys() & FOLDER_SUFFIXES:
            path, replacement = self.path / (entry["name"] + suffix), placing[suffix]
            partial = path.parent / os.path.basename(replacement["partial"])
            if is_resumed and replacement["partial"] and not partial.exists():
                continue
            if is_resumed and output_digest(str(path)) != replacement["replaces"]:
                continue  # the user has changed it since
            if replacement["partial"]:
                partial.replace(path)
                entry["files"][suffix]["stamp"] = output_stamp(str(path))
            else:
                path.unlink(missing_ok=True)

    def keep_copy(self, name: str) -> Path:
        """Copy a file of the folder into set-aside/, and return where it lies."""
        data = (self.path / name).read_bytes()
        kept = self.path / self.names.for_file_set_aside(name, digest(data))
        write_atomically(kept, data)
        sync_folder(kept.parent)
        return kept

    def remove_leftovers(self) -> None:
        """Delete the hidden files of runs that died, and the measured masks that no row needs."""
        for parent in {os.path.dirname(name) for name in self.journal.entries}:
            with suppress(OSError):
                for partial in (self.path / parent).glob(f".*{PARTIAL}"):
                    partial.unlink()
        needed = {
            layer.get("vessels")
            for entry in self.journal.entries.values()
            for layer in layers_in(entry).values()
        }
        with suppress(OSError):
            for name in set(os.listdir(self.path / MEASURED)) - needed:
                (self.path / MEASURED / name).unlink()

    def stop(self) -> None:
        """Wait for a commit that is under way, and take no more."""
        with self._lock:
            self._is_stopped = True

    def note(self, text: str) -> None:
        self._report(text)
        self.log(text)

    def log(self, text: str) -> None:
        with (self.path / LOG).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S%z} {text}\n")
