"""Gives each photograph's outputs a name that the file system can hold, and tell from others."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from retina_filters.cohort.layout import FOLDER_SUFFIXES, OWN_NAMES
from retina_filters.files.content import digest
from retina_filters.files.names import SET_ASIDE, folded
from retina_filters.files.write import PARTIAL

MAX_NAME_BYTES = 255
SUFFIX_BYTES = max(map(len, FOLDER_SUFFIXES))
TAG_LENGTH = 8


class Names:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MAX_NAME_BYTES - SUFFIX_BYTES
        with suppress(AttributeError, OSError):  # an encrypted folder may allow fewer
            if 0 < (limit := os.pathconf(folder, "PC_NAME_MAX")) < MAX_NAME_BYTES:
                self._room = limit - SUFFIX_BYTES

    def for_outputs(self, files: Iterable[str], in_use: Collection[str]) -> dict[str, str]:
        """Name each file's outputs. Where two would share a file, a name `in_use` stays."""
        names = {file: self._usable(file) for file in files}
        apart = {
            name: self._tagged(name, "~")
            for alike in self.merged(names.values())
            for name in sorted(alike, key=lambda name: name not in in_use)[1:]
        }
        return {file: apart.get(name, name) for file, name in names.items()}

    def for_set_aside(self, stem: str, content_hash: str) -> str:
        """The content's hash is in the name, so nothing there is ever overwritten."""
        return f"{SET_ASIDE}/{self._tagged(stem, '.', content_hash)}"

    def for_file_set_aside(self, name: str, content_hash: str) -> str:
        stem, _, extension = name.rpartition(".")
        return f"{self.for_set_aside(stem, content_hash)}.{extension}"

    def merged(self, names: Iterable[str]) -> list[list[str]]:
        """Find the groups of names that are one to this file system, as when it ignores case."""
        firsts: dict[str, str] = {}
        others = defaultdict(list)
        for name in names:
            if (first := firsts.setdefault(folded(name), name)) is not name:
                others[first].append(name)
        groups = ([first, *others[first]] for first in others)
        return [alike for alike in groups if self._are_one(alike)]

    def _usable(self, file: str) -> str:
        top, slash, rest = file.partition("/")
        name = f"{top}~{slash}{rest}" if slash and top.lower() in OWN_NAMES else file
        is_too_long = len(name.rpartition("/")[2].encode(errors="replace")) > self._room
        return self._tagged(name, "~") if is_too_long else name

    def _tagged(self, name: str, separator: str, tag: str = "") -> str:
        """Add a short hash, by default of the name itself, and cut the name to make room."""
        tail = separator + (tag or digest(os.fsencode(name)))[:TAG_LENGTH]
        parent, slash, last = name.rpartition("/")
        while len(os.fsencode(last + tail)) > self._room:
            last = last[:-1]
        return parent + slash + last + tail

    def _are_one(self, names: list[str]) -> bool:
        probes = [self._folder / (name + PARTIAL) for name in names]
        try:
            for probe in probes:
                probe.parent.mkdir(parents=True, exist_ok=True)
                probe.write_bytes(os.fsencode(probe))
            return any(probe.read_bytes() != os.fsencode(probe) for probe in probes)
        except OSError:  # writing its outputs will name the fault
            return False
        finally:
            for probe in probes:
                with suppress(OSError):
                    probe.unlink()
