"""journal.jsonl: a JSON line for each photograph, of which the last for a name counts.

Before outputs are put in place, a line gives their hashes. That tells what a crash left behind from
the files of a user.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, cast

from retina_filters.cohort.entry import Entry
from retina_filters.cohort.layout import JOURNAL
from retina_filters.cohort.migration import entry_from_format_1
from retina_filters.cohort.record import Record
from retina_filters.files.write import write_durably

WRITING = "writing"
BYTES_AT_ONCE = 2**18


@dataclass
class Journal:
    entries: dict[str, Entry] = field(default_factory=dict)
    # By name and suffix: the hashes of outputs that were begun, and never entered.
    unfinished: dict[str, dict[str, str]] = field(default_factory=dict)
    foreign_lines: list[bytes] = field(default_factory=list)
    has_changed: bool = False  # since it was read or saved

    def encode(self) -> bytes:
        return b"".join([*self.foreign_lines, *map(journal_line, self.entries.values())])


def read_journal(folder: Path, record: Record) -> Journal:
    journal = Journal()
    with suppress(FileNotFoundError), (folder / JOURNAL).open("rb") as file:
        for text, line in _parsed_lines(file):
            if not isinstance(line, dict) or not (
                "name" in line and line.keys() & {"source", WRITING}
            ):
                journal.foreign_lines.append(b"\n" + text.strip())
            elif "source" not in line:
                journal.unfinished[line["name"]] = line[WRITING]
            else:
                journal.has_changed |= line["name"] in journal.entries
                journal.entries[line["name"]] = _entry(line, record, folder)
                journal.unfinished.pop(line["name"], None)
    return journal


def _parsed_lines(file: BinaryIO) -> Iterator[tuple[bytes, Any]]:
    """Lines that are parsed together share their keys, which spares a fifth of the memory."""
    while texts := file.readlines(BYTES_AT_ONCE):
        texts = [text for text in texts if not text.isspace()]
        try:
            together = list(zip(texts, json.loads(b"[%b]" % b",".join(texts)), strict=True))
        except ValueError:
            together = []
            for text in texts:
                with suppress(ValueError):  # a crash cut it short, so its photograph is done again
                    together.append((text, json.loads(text)))
        yield from together


def journal_line(line: Mapping[str, Any]) -> bytes:
    """The newline leads, so that a line cut short cannot swallow the next."""
    return b"\n" + json.dumps(line, separators=(",", ":")).encode()


def append_line(folder: Path, line: Mapping[str, Any]) -> None:
    with (folder / JOURNAL).open("ab") as file:
        file.write(journal_line(line))


def announce_outputs(folder: Path, name: str, hashes: Mapping[str, str]) -> None:
    write_durably(folder / JOURNAL, journal_line({"name": name, WRITING: hashes}), "ab")


def _entry(line: dict[str, Any], record: Record, folder: Path) -> Entry:
    name = line["name"]
    path = name.replace(os.sep, "/")
    if path.startswith("/") or os.path.splitdrive(path)[0] or "/../" in f"/{path}/":
        raise ValueError(f"{folder / JOURNAL} is damaged: {name} lies outside the folder")
    if record["format_version"] == 1:
        return entry_from_format_1(line, record["settings"])
    return cast(Entry, line)
