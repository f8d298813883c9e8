"""Tells which of a folder's entries belongs to each photograph, wherever it now lies."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from retina_filters.base.parallel import map_ahead
from retina_filters.cohort.content import Stamp, sha256_of, stamp_of
from retina_filters.cohort.entry import Entry
from retina_filters.cohort.inputs import Input, Inputs, name_below


class Placement(NamedTuple):
    """A row of the folder after this run. `entry` is what was known of the same content."""

    name: str
    source: str
    stamp: Stamp  # empty if the photograph is out of reach
    entry: Entry | None
    listed: Input | None  # None for a row of an earlier run


@dataclass(frozen=True)
class Identities:
    """This run's inputs come first. A displaced entry's photograph was replaced by another."""

    placements: list[Placement]
    displaced: list[Entry]


def identify(inputs: Inputs, entries: Mapping[str, Entry], threads: int) -> Identities:
    listed = {one.source: one for one in inputs.photographs}
    by_source = {entry["source"]: entry for entry in entries.values()}
    earlier = [source for source in by_source if source not in listed]
    stamps = {source: stamp_of(source) for source in (*listed, *earlier)}
    hashes = _hashes(stamps, by_source, listed, threads)

    owners = _Owners(entries, by_source, hashes)
    owners.assign(listed)
    # The original of a copy has given its entry to that copy, and is not counted again.
    earlier = [
        source
        for source in earlier
        if not (owners.is_taken(by_source[source]) and owners.is_at_home(by_source[source]))
    ]
    owners.assign(earlier)
    for source in (*listed, *earlier):  # a photograph that is out of reach keeps its entry
        if not stamps[source] and source in by_source:
            owners.offer(source, by_source[source])

    root = _root(inputs.root, owners.of, entries.values())
    placements = {}
    for source, one in listed.items():
        name = name_below(root, source)
        placements[name] = Placement(name, source, stamps[source], owners.of.get(source), one)
    others = [
        Placement(by_source[source]["name"], source, stamps[source], owners.of.get(source), None)
        for source in earlier
    ]
    _add_earlier_rows(placements, others, root)

    placed = {one.entry["name"] for one in placements.values() if one.entry}
    displaced = [entry for name, entry in entries.items() if name not in placed]
    return Identities(list(placements.values()), displaced)


class _Owners:
    """Gives each entry to at most one file that has its content."""

    def __init__(
        self,
        entries: Mapping[str, Entry],
        by_source: Mapping[str, Entry],
        hashes: Mapping[str, str],
    ) -> None:
        self.of: dict[str, Entry] = {}
        self._entries, self._by_source, self._hashes = entries, by_source, hashes
        self._taken: set[str] = set()

    def is_taken(self, entry: Entry) -> bool:
        return entry["name"] in self._taken

    def is_at_home(self, entry: Entry) -> bool:
        return self._hashes.get(entry["source"]) == entry["sha256"]

    def offer(self, source: str, entry: Entry) -> None:
        if source not in self.of and not self.is_taken(entry):
            self.of[source] = entry
            self._taken.add(entry["name"])

    def assign(self, sources: Collection[str]) -> None:
        """Among equal photographs, the same path wins, and then the same name."""
        for source in sources:
            if (entry := self._by_source.get(source)) and self.is_at_home(entry):
                self.offer(source, entry)
        strays = [
            source for source in sources if source not in self.of and self._hashes.get(source)
        ]
        for source in strays:
            parts = source.split(os.sep)
            for start in range(1, len(parts)):
                entry = self._entries.get("/".join(parts[start:]))
                if entry and entry["sha256"] == self._hashes[source]:
                    self.offer(source, entry)
        if strays := [source for source in strays if source not in self.of]:
            self._assign_by_content(strays)

    def _assign_by_content(self, sources: Sequence[str]) -> None:
        free: dict[str, deque[Entry]] = defaultdict(deque)
        for entry in sorted(self._entries.values(), key=self.is_at_home):
            if not self.is_taken(entry):
                free[entry["sha256"]].append(entry)
        for source in sources:
            if equals := free[self._hashes[source]]:
                # A copy beside its original is another file, and not that one in a new place.
                is_beside = os.path.dirname(equals[0]["source"]) == os.path.dirname(source)
                if not (is_beside and self.is_at_home(equals[0])):
                    self.offer(source, equals.popleft())


def _hashes(
    stamps: dict[str, Stamp], by_source: Mapping[str, Entry], listed: Collection[str], threads: int
) -> dict[str, str]:
    """Reads only the files that could be an entry's photograph. One that fails loses its stamp."""
    hashes = {
        source: entry["sha256"]
        for source, entry in by_source.items()
        if stamps[source] and stamps[source] == entry["stamp"]
    }
    sizes = {
        entry["stamp"][0]
        for source, entry in by_source.items()
        if entry["sha256"] and not (source in hashes and source in listed)
    }
    unknown = [
        source
        for source, stamp in stamps.items()
        if stamp and source not in hashes and (source in by_source or stamp[0] in sizes)
    ]

    def read(source: str) -> str | None:
        with suppress(OSError):
            return sha256_of(source)
        return None

    for source, found in zip(unknown, map_ahead(read, unknown, threads, 4 * threads), strict=True):
        if found:
            hashes[source] = found
        else:
            stamps[source] = []
    return hashes


def _root(inputs_root: str, owners: Mapping[str, Entry], entries: Iterable[Entry]) -> str:
    """A folder above the inputs that keeps the names they had, so a run on a part agrees."""

    def holds_inputs(root: str) -> bool:
        return bool(root) and (inputs_root + os.sep).startswith(root)

    votes = Counter(_root_of(source, entry["name"]) for source, entry in owners.items())
    likeliest_first = (root for root, _ in votes.most_common())
    earlier = (_root_of(entry["source"], entry["name"]) for entry in entries)
    return next(filter(holds_inputs, chain(likeliest_first, earlier)), inputs_root)


def _root_of(source: str, name: str) -> str:
    """The folder, with its final separator, from which `name` leads to `source`; else ""."""
    tail = os.sep + name.replace("/", os.sep)
    return source[: 1 - len(tail)] if source.endswith(tail) else ""


def _add_earlier_rows(
    placements: dict[str, Placement], others: Sequence[Placement], root: str
) -> None:
    """An input may want the name of a row that came from another folder.

    If that is the same cohort in a new place, the input counts. Otherwise it is another study's.
    """
    moved = [
        (one.entry, one.name)
        for one in placements.values()
        if one.entry and one.entry["source"] != one.source
    ]
    old_roots = {_root_of(entry["source"], name) for entry, name in moved} - {""}
    clashes = []
    for row in others:
        has_results = bool(row.entry and row.entry["stages"])
        if row.name in placements:
            clashes += [row] if has_results else []
        elif row.stamp:
            placements[row.name] = row
        elif has_results and _root_of(row.source, row.name) in old_roots:
            placements[row.name] = row._replace(source=os.path.join(root, *row.name.split("/")))
        elif has_results:
            placements[row.name] = row
    if len(clashes) > len(moved):
        raise ValueError(
            f"the folder already has a {clashes[0].name} that came from {clashes[0].source}; "
            "give the folders of both together, or use a new result folder"
        )
    for row in clashes:
        claimant = placements[row.name]
        if not claimant.stamp and claimant.entry is None:
            placements[row.name] = claimant._replace(entry=row.entry)
