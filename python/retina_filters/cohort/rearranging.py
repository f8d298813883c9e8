"""Makes outputs follow their photographs, and keeps the user's own files safe on the way."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from retina_filters.cohort.entry import Entry, hash_seen, is_disposable, layers_in
from retina_filters.cohort.layers import LAYERS
from retina_filters.cohort.layout import FOLDER_SUFFIXES
from retina_filters.cohort.names import Names
from retina_filters.files.content import digest, output_digest, output_stamp
from retina_filters.files.names import folded
from retina_filters.files.transaction import Move


class Rearrangement:
    """The moves that give each entry's outputs its new name, and clear those of displaced ones.

    A displaced entry that had pictures of the user's is retired, with those, to set-aside/.
    """

    def __init__(
        self,
        folder: Path,
        names: Names,
        renamed: Sequence[tuple[Entry, str]],
        displaced: Sequence[Entry],
        damaged: Collection[str],
    ) -> None:
        self.moves: list[Move] = []
        self.notes: list[str] = []
        self.retired: list[Entry] = []
        self._folder, self._names = folder, names
        self._carried = self._renamed_by_the_user(renamed, displaced)
        self._vacated = {
            self._identity(entry["name"] + suffix)
            for entry, _ in renamed
            for suffix in self._own_outputs(entry)
        }
        for entry in displaced:
            self._clear(entry, is_damaged=entry["source"] in damaged)
        for entry, name in renamed:
            self._follow(entry, name)

    def _renamed_by_the_user(
        self, renamed: Sequence[tuple[Entry, str]], displaced: Sequence[Entry]
    ) -> set[tuple[str, str]]:
        """Find the outputs that were renamed along with their photographs."""
        entries = (*(entry for entry, _ in renamed), *displaced)
        sharing = Counter(file["hash"] for entry in entries for file in entry["files"].values())
        return {
            self._identity(name + suffix)
            for entry, name in renamed
            for suffix in entry["files"]
            if sharing[hash_seen(entry, suffix)] == 1
            and self._hash(name + suffix) == hash_seen(entry, suffix)
        }

    def _follow(self, entry: Entry, name: str) -> None:
        for suffix in self._own_outputs(entry):
            path, target = entry["name"] + suffix, name + suffix
            if not self._has(target) or self._identity(target) in self._vacated:
                self.moves.append(Move(path, target))
            else:
                self._remove(entry, suffix, f"its photograph is now {name}, which has such a file")

    def _clear(self, entry: Entry, *, is_damaged: bool) -> None:
        """A damaged file may be half copied, so then even the model's pictures are kept."""
        # A file that the entry never used was put there for whatever has that name.
        used = [
            suffix
            for suffix in self._own_outputs(entry)
            if suffix in layers_in(entry)
            or (suffix in entry["files"] and entry["files"][suffix]["accepted"])
        ]
        self._vacated |= {self._identity(entry["name"] + suffix) for suffix in used}
        kept = [
            suffix
            for suffix in used
            if suffix in LAYERS and (is_damaged or not self._is_disposable(entry, suffix))
        ]
        cause = "its photograph " + ("cannot be read" if is_damaged else "has changed")
        for suffix in used:
            if suffix not in kept:
                self._remove(entry, suffix, cause)
        if kept:
            hashes = [entry["sha256"], *(self._hash(entry["name"] + suffix) for suffix in kept)]
            name = self._names.for_set_aside(entry["name"], digest("".join(hashes).encode()))
            for suffix in kept:
                self._set_aside(entry["name"] + suffix, name + suffix, cause)
            self.retired.append(entry | {"name": name, "state": "retired"})

    def _remove(self, entry: Entry, suffix: str, cause: str) -> None:
        path = entry["name"] + suffix
        if self._is_disposable(entry, suffix):
            self.moves.append(Move(path, None))
        else:
            self._set_aside(path, self._names.for_file_set_aside(path, self._hash(path)), cause)

    def _set_aside(self, path: str, target: str, cause: str) -> None:
        self.moves.append(Move(path, target))
        self.notes.append(f"Set {path} aside as {self._folder / target}: {cause}")

    def _own_outputs(self, entry: Entry) -> list[str]:
        paths = {suffix: entry["name"] + suffix for suffix in FOLDER_SUFFIXES}
        return [
            suffix
            for suffix, path in paths.items()
            if self._has(path) and self._identity(path) not in self._carried
        ]

    def _is_disposable(self, entry: Entry, suffix: str) -> bool:
        return is_disposable(entry, suffix, self._hash(entry["name"] + suffix))

    def _identity(self, path: str) -> tuple[str, str]:
        """Two spellings of one file, where case is ignored, have the same identity."""
        return folded(path), output_stamp(f"{self._folder}/{path}")

    def _has(self, path: str) -> bool:
        return bool(output_stamp(f"{self._folder}/{path}"))

    def _hash(self, path: str) -> str:
        return output_digest(f"{self._folder}/{path}")
