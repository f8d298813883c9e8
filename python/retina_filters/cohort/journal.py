"""journal.jsonl: a JSON line for each photograph, of which the last for a name counts."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from retina_filters.cohort.entry import Entry
from retina_filters.cohort.layout import JOURNAL
from retina_filters.files.write import write_durably

BYTES_AT_ONCE = 2**18


@dataclass
class Journal:
    entries: dict[str, Entry] = field(default_factory=dict)  # by name
    other_lines: list[Any] = field(default_factory=list)
    digest: str = ""  # of the file, as it was read or last encoded
    has_changed: bool = False  # since then

    def encode(self) -> bytes:
        data = b"".join(map(journal_line, [*self.other_lines, *self.entries.values()]))
        self.digest = xxhash.xxh3_64_hexdigest(data)
        return data


def read_journal(folder: Path) -> Journal:
    journal, hashed = Journal(), xxhash.xxh3_64()
    with suppress(FileNotFoundError), (folder / JOURNAL).open("rb") as file:
        for line in _parsed_lines(file, hashed.update):
            if isinstance(line, dict) and "name" in line and "source" in line:
                _check_inside(folder, line["name"])
                journal.has_changed |= line["name"] in journal.entries
                journal.entries[line["name"]] = line  # type: ignore[assignment]
            else:
                journal.other_lines.append(line)
    journal.digest = hashed.hexdigest()
    return journal


def _parsed_lines(file: BinaryIO, on_read: Callable[[bytes], None]) -> Iterator[Any]:
    """Lines that are parsed together share their keys, which spares much of the memory."""
    while texts := file.readlines(BYTES_AT_ONCE):
        on_read(b"".join(texts))
        texts = [text for text in texts if not text.isspace()]
        try:
            lines = json.loads(b"[%b]" % b",".join(texts))
        except ValueError:
            lines = []
        if len(lines) != len(texts):
            lines = []
            for text in texts:
                with suppress(ValueError):  # a crash cut it short, so its photograph is done again
                    lines.append(json.loads(text))
        yield from lines


def _check_inside(folder: Path, name: str) -> None:
    path = name.replace(os.sep, "/")
    if path.startswith("/") or os.path.splitdrive(path)[0] or "/../" in f"/{path}/":
        raise ValueError(f"{folder / JOURNAL} is damaged: {name} lies outside the folder")


def journal_line(line: Mapping[str, Any]) -> bytes:
    """The newline leads, so that a line cut short cannot swallow the next."""
    return b"\n" + json.dumps(line, separators=(",", ":")).encode()


def append_line(folder: Path, entry: Entry) -> None:
    write_durably(folder / JOURNAL, journal_line(entry), "ab")
