"""Makes outputs follow their photographs, and keeps the user's own files safe on the way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from retina_filters.cohort.content import file_digest, output_stamp
from retina_filters.cohort.entry import EDITABLE, UNHASHED, Entry, hash_seen
from retina_filters.cohort.identity import Identities
from retina_filters.cohort.layout import SET_ASIDE
from retina_filters.cohort.transaction import Move
from retina_filters.files.names import CLASSES, DISC, ENHANCED, MASK, OVERLAY, PROBABILITY, SEGMENTS

FOLDER_SUFFIXES = (MASK, OVERLAY, PROBABILITY, SEGMENTS, ENHANCED, CLASSES, DISC)


class Rearrangement:
    """The moves that give each entry's outputs its new name, and clear those of displaced ones."""

    def __init__(self, folder: Path) -> None:
        self.moves: list[Move] = []
        self.notes: list[str] = []
        self._folder = folder

    def follow(self, identities: Identities) -> None:
        renamed = [
            (one.entry, one.name)
            for one in identities.placements
            if one.entry and one.entry["name"] != one.name
        ]
        for suffix in FOLDER_SUFFIXES:
            self._plan(suffix, renamed, identities.displaced)

    def clear_failed(self, entries: Iterable[Entry]) -> None:
        """In format 1, a row that failed could still have the outputs of an earlier photograph."""
        for entry in entries:
            for suffix in FOLDER_SUFFIXES if entry["state"] == "failed" else ():
                if self._has(entry["name"] + suffix):
                    self.set_aside(
                        entry["name"] + suffix, "it is from before its photograph failed"
                    )

    def set_aside(self, path: str, cause: str) -> None:
        """The content's hash is in the new name, so nothing there is ever overwritten."""
        stem, _, extension = path.rpartition(".")
        target = f"{SET_ASIDE}/{stem}.{self._hash(path)[:8]}.{extension}"
        self.moves.append(Move(path, target))
        self.notes.append(f"Set {path} aside as {self._folder / target}: {cause}")

    def _plan(
        self, suffix: str, renamed: Sequence[tuple[Entry, str]], displaced: Sequence[Entry]
    ) -> None:
        # The user may have renamed an output along with its photograph.
        sharing = Counter(
            hash_seen(entry, suffix) for entry in (*(entry for entry, _ in renamed), *displaced)
        )
        in_place = {
            name
            for entry, name in renamed
            if (seen := hash_seen(entry, suffix))
            and sharing[seen] == 1
            and self._hash(name + suffix) == seen
        }
        vacated = set()
        for entry in displaced:
            # A file that the entry never used was put there for whatever has that name.
            was_used = suffix in entry["written"] or (
                suffix in EDITABLE and suffix in entry["files"] and "mask" in entry["stages"]
            )
            if was_used and entry["name"] not in in_place:
                self._remove(entry, suffix, "its photograph has changed")
                vacated.add(entry["name"])
        vacated |= {entry["name"] for entry, _ in renamed} - in_place
        for entry, name in renamed:
            if entry["name"] in in_place or not self._has(entry["name"] + suffix):
                continue
            if name in vacated or not self._has(name + suffix):
                self.moves.append(Move(entry["name"] + suffix, name + suffix))
            else:
                self._remove(entry, suffix, f"its photograph is now {name}, which has such a file")

    def _remove(self, entry: Entry, suffix: str, cause: str) -> None:
        path = entry["name"] + suffix
        if not self._has(path):
            return
        if entry["written"].get(suffix) in (self._hash(path), UNHASHED):
            self.moves.append(Move(path, None))
        else:
            self.set_aside(path, cause)

    def _has(self, path: str) -> bool:
        return bool(output_stamp(f"{self._folder}/{path}"))

    def _hash(self, path: str) -> str:
        return file_digest(f"{self._folder}/{path}") if self._has(path) else ""
