"""Tells which of a folder's entries belongs to each photograph, wherever it now lies."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple, TypeAlias

from retina_filters.base.parallel import map_ahead
from retina_filters.cohort.entry import Entry
from retina_filters.cohort.inputs import Inputs, name_below
from retina_filters.cohort.listing import Input
from retina_filters.cohort.task import Content
from retina_filters.files.content import sha256_of, size_in, stamp_of

# Decodes these files, and leaves out any that cannot be read.
HashPixels: TypeAlias = Callable[[Sequence[str]], Mapping[str, Content]]


class Placement(NamedTuple):
    """A row of the folder after this run. `entry` is what was known of the same pixels."""

    file: str
    source: str
    stamp: str  # empty if the photograph is out of reach
    entry: Entry | None
    listed: Input | None  # None for a row of an earlier run


class Identities(NamedTuple):
    placements: list[Placement]  # this run's inputs first
    displaced: list[Entry]  # those whose pixels no file has
    sha256s: Mapping[str, str]  # by source, where it is known
    damaged: Collection[str]  # the sources that could not be decoded


def identify(
    inputs: Inputs, entries: Collection[Entry], hash_pixels: HashPixels, threads: int
) -> Identities:
    listed = {one.source: one for one in inputs.photographs}
    owners = _Owners(entries, inputs.manifest)
    by_source = owners.by_source
    earlier = [source for source in by_source if source not in listed]
    stamps = {source: stamp_of(source) for source in (*listed, *earlier)}
    damaged = owners.read_contents(stamps, listed, hash_pixels, threads)

    owners.assign(listed)
    # The original of a copy has given its entry to that copy, and is not counted again.
    earlier = [
        source
        for source in earlier
        if not (owners.is_taken(by_source[source]) and owners.is_at_home(by_source[source]))
    ]
    owners.assign(earlier)
    for source in (*listed, *earlier):  # out of reach, or unchanged though it was never read
        if (entry := by_source.get(source)) and stamps[source] in ("", entry["stamp"]):
            owners.offer(source, entry)

    root = _root(inputs.root, owners.of, by_source.values())
    placements = {}
    for source, one in listed.items():
        file = name_below(root, source)
        placements[file] = Placement(file, source, stamps[source], owners.of.get(source), one)
    others = [
        Placement(by_source[source]["file"], source, stamps[source], owners.of.get(source), None)
        for source in earlier
    ]
    _add_earlier_rows(placements, others, root)

    placed = {one.entry["name"] for one in placements.values() if one.entry}
    displaced = [entry for entry in entries if entry["name"] not in placed]
    return Identities(list(placements.values()), displaced, owners.sha256s, damaged)


class _Owners:
    """Gives each entry to at most one file that has its pixels."""

    def __init__(self, entries: Collection[Entry], manifest: str | None) -> None:
        self.of: dict[str, Entry] = {}
        self.by_source = {one["source"]: one for one in entries if one["state"] != "retired"}
        self.sha256s: dict[str, str] = {}
        self._entries, self._manifest = entries, manifest
        self._pixels = {one["sha256"]: one["pixels"] for one in entries if one["pixels"]}
        self._taken: set[str] = set()

    def read_contents(
        self, stamps: dict[str, str], listed: Collection[str], hash_pixels: HashPixels, threads: int
    ) -> set[str]:
        """Read the files that could be an entry's photograph, and return those that are damaged.

        A file that cannot be opened loses its stamp.
        """
        for source, entry in self.by_source.items():
            if entry["sha256"] and stamps[source] and stamps[source] == entry["stamp"]:
                self.sha256s[source] = entry["sha256"]
        unknown = [source for source in stamps if stamps[source] and source not in self.sha256s]
        unclaimed = self._unclaimed(listed) if unknown else []
        sizes = {size_in(entry["stamp"]) for entry in unclaimed}
        alike = [source for source in unknown if size_in(stamps[source]) in sizes]
        for source, sha256 in zip(
            alike, map_ahead(_sha256, alike, threads, 4 * threads), strict=True
        ):
            if sha256:
                self.sha256s[source] = sha256
            else:
                stamps[source] = ""

        # Only its pixels can tell whether a file of new bytes is a photograph that we know.
        if not unclaimed:
            return set()
        known = {entry["sha256"] for entry in self._entries}
        strangers = [
            one for one in unknown if stamps[one] and self.sha256s.get(one, "?") not in known
        ]
        contents = hash_pixels(strangers) if strangers else {}
        for source, content in contents.items():
            self.sha256s[source], self._pixels[content.sha256] = content.sha256, content.pixels
        return set(strangers) - contents.keys()

    def is_taken(self, entry: Entry) -> bool:
        return entry["name"] in self._taken

    def is_at_home(self, entry: Entry) -> bool:
        return entry["state"] != "retired" and self._fits(entry["source"], entry)

    def offer(self, source: str, entry: Entry) -> None:
        if source not in self.of and not self.is_taken(entry):
            self.of[source] = entry
            self._taken.add(entry["name"])

    def assign(self, sources: Collection[str]) -> None:
        """Among equal photographs, the same path wins, and then the same name."""
        for source in sources:
            if (entry := self.by_source.get(source)) and self._fits(source, entry):
                self.offer(source, entry)
        strays = [source for source in sources if source not in self.of and source in self.sha256s]
        by_file = {entry["file"]: entry for entry in self.by_source.values()} if strays else {}
        for source in strays:
            parts = source.split(os.sep)
            for start in range(1, len(parts)):
                entry = by_file.get("/".join(parts[start:]))
                if entry and self._fits(source, entry):
                    self.offer(source, entry)
        if strays := [source for source in strays if source not in self.of]:
            self._assign_by_content(strays)

    def _assign_by_content(self, sources: Sequence[str]) -> None:
        free: dict[str, deque[Entry]] = defaultdict(deque)
        for entry in sorted(self._entries, key=self.is_at_home):
            if not self.is_taken(entry):
                free[self._content(entry["sha256"])].append(entry)
        for source in sources:
            equals = free[self._content(self.sha256s[source])]
            if equals and not self._is_second_copy(source, equals[0]):
                self.offer(source, equals.popleft())

    def _is_second_copy(self, source: str, entry: Entry) -> bool:
        """A copy beside its original is another row, unless a manifest lists it instead."""
        is_beside = os.path.dirname(entry["source"]) == os.path.dirname(source)
        is_relisted = entry["listing"] and entry["listing"]["manifest"] == self._manifest
        return is_beside and self.is_at_home(entry) and not is_relisted

    def _content(self, sha256: str) -> str:
        """Return the hash of a file's pixels, or its own where those were never hashed."""
        return self._pixels.get(sha256, sha256)

    def _fits(self, source: str, entry: Entry) -> bool:
        sha256, known = self.sha256s.get(source, "?"), entry["sha256"]
        return sha256 == known or self._content(sha256) == self._content(known)

    def _unclaimed(self, listed: Collection[str]) -> list[Entry]:
        """Return the entries whose photograph is not among the inputs where it was before."""
        return [
            entry
            for entry in self._entries
            if entry["sha256"] and not (entry["source"] in listed and self.is_at_home(entry))
        ]


def _sha256(source: str) -> str | None:
    with suppress(OSError):
        return sha256_of(source)
    return None


def _root(inputs_root: str, owners: Mapping[str, Entry], entries: Iterable[Entry]) -> str:
    """A folder above the inputs that keeps the names they had, so a run on a part agrees."""

    def holds_inputs(root: str) -> bool:
        return bool(root) and (inputs_root + os.sep).startswith(root)

    votes = Counter(_root_of(source, entry["file"]) for source, entry in owners.items())
    likeliest_first = (root for root, _ in votes.most_common())
    earlier = (_root_of(entry["source"], entry["file"]) for entry in entries)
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
        (one.entry, one.file)
        for one in placements.values()
        if one.entry and one.entry["source"] != one.source
    ]
    old_roots = {_root_of(entry["source"], name) for entry, name in moved} - {""}
    clashes = []
    for row in others:
        has_results = bool(row.entry and row.entry["values"])
        if row.file in placements:
            clashes += [row] if has_results else []
        elif row.stamp:
            placements[row.file] = row
        elif has_results and _root_of(row.source, row.file) in old_roots:
            placements[row.file] = row._replace(source=os.path.join(root, *row.file.split("/")))
        elif has_results:
            placements[row.file] = row
    if len(clashes) > len(moved):
        raise ValueError(
            f"the folder already has a {clashes[0].file} that came from {clashes[0].source}; "
            "give the folders of both together, or use a new result folder"
        )
    for row in clashes:
        claimant = placements[row.file]
        if not claimant.stamp and claimant.entry is None:
            placements[row.file] = claimant._replace(entry=row.entry)
