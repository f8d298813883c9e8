"""A result folder: its record, its journal and its table. The format is in docs/cohorts.md."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retina_filters import __version__
from retina_filters.cohort.inputs import PIXEL_SIZE, Input
from retina_filters.cohort.jobs import METRIC_TRAITS, Job, Values, sha256_of
from retina_filters.files.tables import Cell, write_table
from retina_filters.files.write import PARTIAL, write_atomically
from retina_filters.measurement.traits import in_metric_units

FORMAT_VERSION = 1
RECORD, JOURNAL, TABLE, LOCK = "run.json", "journal.jsonl", "results.csv", ".lock"
METRIC = (PIXEL_SIZE, *METRIC_TRAITS)


@dataclass
class Entry:
    """What is known of one photograph. `stamp` is its size and time when work on it began."""

    name: str
    source: str
    stamp: list[int]
    reason: str = ""
    values: Values = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    pixel_size_um: float | None = None


def read_record(folder: Path) -> dict[str, Any] | None:
    if not (folder / RECORD).exists():
        return None
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        version = record["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{folder / RECORD} is damaged, or not ours") from error
    if version != FORMAT_VERSION:
        raise ValueError(f"{folder} has format version {version}; upgrade retina_filters")
    return record


def read_entries(folder: Path) -> dict[str, Entry]:
    """The last line for each name. One that a crash cut short is passed over, and so redone."""
    entries = {}
    with suppress(FileNotFoundError), (folder / JOURNAL).open("rb") as journal:
        for line in journal:
            with suppress(ValueError, TypeError):
                entry = Entry(**json.loads(line))
                entries[entry.name] = entry
    return entries


def stamp_of(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:  # the job will say why
        return []
    return [status.st_size, status.st_mtime_ns]


@contextmanager
def claim(folder: Path, job: Job, root: str) -> Iterator["ResultFolder"]:
    """Hold the folder against other runs. The system frees the lock when a process dies."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout as error:
        raise ValueError(f"{folder} is in use by another run") from error
    with held:
        record, settings = read_record(folder), job.settings()
        if record is None:
            if foreign := [name for name in (TABLE, JOURNAL) if (folder / name).exists()]:
                raise ValueError(f"{folder} has a {foreign[0]} that is not ours; use a new folder")
            record = {
                "format_version": FORMAT_VERSION,
                "release": __version__,
                "root": root,
                "settings": settings,
            }
            write_atomically(folder / RECORD, json.dumps(record, indent=1).encode())
        for name, value in settings.items():
            if (earlier := record["settings"].get(name)) != value:
                raise ValueError(
                    f"{folder} was made with other settings ({name} {earlier}, not {value}); "
                    "use a new folder"
                )
        yield ResultFolder(folder, job)


class ResultFolder:
    def __init__(self, path: Path, job: Job) -> None:
        self.path, self._job = path, job
        self.entries = read_entries(path)

    def pending(self, inputs: Sequence[Input]) -> list[Input]:
        """The inputs that are new, changed, failed, or have lost an output."""
        self._refuse_clashes(inputs)
        todo = [one for one in inputs if not self._is_done(one)]
        for parent in {one.output(self.path, "").parent for one in todo} | {self.path}:
            for leftover in parent.glob(f".*{PARTIAL}"):
                leftover.unlink(missing_ok=True)
        return todo

    def add(self, entry: Entry) -> None:
        self.entries[entry.name] = entry
        with (self.path / JOURNAL).open("ab") as journal:
            journal.write(journal_line(entry))

    def finish(self, inputs: Sequence[Input]) -> int:
        """Write the table. Earlier runs' rows follow this run's; returns how many they are."""
        current = [self.entries.pop(one.name) for one in inputs]
        for one, entry in zip(inputs, current, strict=True):
            entry.source, entry.columns, entry.pixel_size_um = (
                str(one.path),
                dict(one.columns),
                one.pixel_size_um,
            )
        earlier = [
            one for one in self.entries.values() if not one.reason or Path(one.source).exists()
        ]
        self.entries = {entry.name: entry for entry in current + earlier}
        write_atomically(self.path / JOURNAL, b"".join(map(journal_line, self.entries.values())))
        is_metric = any(entry.pixel_size_um for entry in self.entries.values())
        write_table(
            self.path / TABLE, [self._row(entry, is_metric) for entry in self.entries.values()]
        )
        return len(earlier)

    def _is_done(self, one: Input) -> bool:
        entry = self.entries.get(one.name)
        if entry is None or entry.reason or entry.stamp != stamp_of(one.path):
            return False
        return all(one.output(self.path, suffix).exists() for suffix in self._job.suffixes)

    def _refuse_clashes(self, inputs: Sequence[Input]) -> None:
        """Inputs from another root could take an earlier result's name, or repeat it."""
        names = {entry.source: entry.name for entry in self.entries.values()}
        for one in inputs:
            source, entry = str(one.path), self.entries.get(one.name)
            if names.get(source, one.name) != one.name:
                clash = f"already has {source} as {names[source]}"
            elif (
                entry
                and not entry.reason
                and entry.source != source
                and entry.values["sha256"] != sha256_of(one.path)
            ):
                clash = f"already has a {one.name} that came from {entry.source}"
            else:
                continue
            raise ValueError(f"{self.path} {clash}; use a new folder")

    def _row(self, entry: Entry, is_metric: bool) -> dict[str, Cell]:
        row: dict[str, Cell] = {
            "file": entry.name,
            "status": "failed" if entry.reason else "ok",
            "reason": entry.reason,
        }
        row |= {name: entry.values.get(name) for name in self._job.columns}
        if is_metric:
            row |= dict.fromkeys(METRIC) | {PIXEL_SIZE: entry.pixel_size_um}
            if entry.pixel_size_um and not entry.reason:
                row |= in_metric_units(entry.values, entry.pixel_size_um)
        for name, cell in entry.columns.items():
            while name in row:
                name = f"input_{name}"
            row[name] = cell
        return row


def journal_line(entry: Entry) -> bytes:
    """The newline leads, so that a line cut short cannot swallow the next."""
    return b"\n" + json.dumps(vars(entry), separators=(",", ":")).encode()
