"""The photographs that a command was given: files, folder trees or a manifest."""

import functools
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from retina_filters.cohort.entry import Entry
from retina_filters.cohort.layout import JOURNAL, OWN_NAMES, RECORD, TABLE
from retina_filters.cohort.listing import Input, read_listing
from retina_filters.datasets.matching import match, pictures_in
from retina_filters.files.finding import files_below, other_kind
from retina_filters.files.manifest import MANIFEST_SUFFIXES
from retina_filters.files.names import (
    DICOM_SUFFIXES,
    MASK,
    OUTPUT_SUFFIXES,
    PICTURE_SUFFIXES,
    SET_ASIDE,
)

OUTPUT, STRAY = "output", "named like an output, or in the result folder"
# A photograph's whole name and then one of our marks, even in a backup or a sync tool's copy.
LIKE_AN_OUTPUT = re.compile(
    "({})(.gz)?({})(?![a-z])".format(
        "|".join(PICTURE_SUFFIXES + DICOM_SUFFIXES),
        "|".join(suffix.rpartition(".")[0] for suffix in OUTPUT_SUFFIXES),
    ).replace(".", r"\."),
    re.IGNORECASE,
)


class Inputs(NamedTuple):
    """`root` is the folder that holds them all."""

    photographs: list[Input]
    root: str
    manifest: str | None = None


def find_inputs(
    given: Sequence[str | os.PathLike[str]],
    output: Path,
    entries: Collection[Entry],
    report: Callable[[str], None],
    *,
    masks_count: bool,
) -> Inputs:
    """`entries` are those of earlier runs, whose photographs may be out of reach for now.

    With `masks_count`, files named like our masks are inputs where there is nothing else.
    """
    # Links stay unresolved, so that outputs mirror the tree that the user sees.
    paths = [os.path.abspath(path) for path in given]
    if not paths:
        raise ValueError("give at least one photograph, folder or manifest")
    if any(Path(path).resolve() == (output / TABLE).resolve() for path in paths):
        raise ValueError(f"{output / TABLE} is where the results go, so it cannot be an input")
    if any(path.lower().endswith(MANIFEST_SUFFIXES) and os.path.isfile(path) for path in paths):
        if len(paths) > 1:
            raise ValueError("a manifest must be the only input")
        return _from_manifest(Path(paths[0]), report)

    known = {entry["source"] for entry in entries}

    def is_known(path: str) -> bool:
        return any(source == path or source.startswith(path + os.sep) for source in known)

    if absent := [path for path in paths if not os.path.exists(path) and not is_known(path)]:
        raise ValueError(f"{absent[0]} does not exist")
    search = _Search(output, entries, report)
    for path in filter(os.path.exists, paths):
        search.add(path)
    is_own_folder = bool(entries) and paths == [str(output)]
    takes_masks = masks_count and not search.photographs and not is_own_folder
    sources = sorted(search.masks if takes_masks else search.photographs)
    search.report_others(besides=sources)
    if not (sources or is_own_folder or any(map(is_known, paths))):
        raise ValueError(f"found no photographs in {', '.join(map(str, given))}")
    root = os.path.commonpath(
        [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    )
    return Inputs([Input(source) for source in sources], root)


def with_masks_from(folder: Path, inputs: Inputs) -> Inputs:
    """Give each photograph the mask of its name, if the folder has one."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder of masks")
    names = {one.source: name_below(inputs.root, one.source) for one in inputs.photographs}
    pictures = pictures_in(Path(os.path.abspath(folder)))
    masks = match(
        names.values(), {name: path for name, path in pictures.items() if str(path) not in names}
    )
    if not masks:
        raise ValueError(f"no mask in {folder} is named like one of the photographs")
    photographs = [
        one._replace(given={MASK: str(masks.get(names[one.source], "")), **one.given})
        for one in inputs.photographs
    ]
    return inputs._replace(photographs=photographs)


def with_pixel_size(pixel_size_um: float, inputs: Inputs) -> Inputs:
    if any("pixel_size_um" in one.stated for one in inputs.photographs):
        raise ValueError("the manifest has a pixel_size_um column; leave out --pixel-size-um")
    photographs = [
        one._replace(stated={**one.stated, "pixel_size_um": pixel_size_um})
        for one in inputs.photographs
    ]
    return inputs._replace(photographs=photographs)


def name_below(root: str, source: str) -> str:
    """The whole file name is kept, so that 1.jpg and 1.png cannot collide."""
    return source[len(root) :].lstrip(os.sep).replace(os.sep, "/")


class _Search:
    """Sorts the files below the inputs into photographs, our own outputs, and the rest."""

    def __init__(
        self, output: Path, entries: Collection[Entry], report: Callable[[str], None]
    ) -> None:
        self.photographs: set[str] = set()
        self.masks: set[str] = set()
        self._output, self._entries, self._report = str(output) + os.sep, entries, report
        self._known = {entry["source"] for entry in entries}
        self._others: dict[str, str] = {}

    def add(self, given: str) -> None:
        """A file that was named outright counts as a picture, so that it gets a row."""
        if not os.path.isdir(given):
            is_output = self._is_output(given) or self._is_mask_of_sibling(given)
            self._enter(given, OUTPUT if is_output and given not in self._known else "")
            return
        holds_output = self._output.startswith(given.rstrip(os.sep) + os.sep)
        is_output_below = holds_output and given + os.sep != self._output
        for path in files_below(given, self._skip):
            if path in self._known:
                self._enter(path, "")
            elif self._is_output(path):
                self._enter(path, OUTPUT)
            elif (
                (is_output_below and path.startswith(self._output))
                or LIKE_AN_OUTPUT.search(os.path.basename(path))
                or self._is_output_of_another_folder(path)
                or self._is_mask_of_sibling(path)
            ):
                self._enter(path, STRAY)
            else:
                self._enter(path, other_kind(path))

    def report_others(self, besides: Collection[str]) -> None:
        kinds = Counter(self._others[path] for path in self._others.keys() - besides)
        if kinds:
            counts = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
            self._report(
                f"Passed over {kinds.total()} file(s) that are not photographs we read: {counts}"
            )

    def _enter(self, path: str, kind: str) -> None:
        """`kind` is empty for a photograph."""
        if not kind:
            self.photographs.add(path)
            return
        if path.endswith(MASK):
            self.masks.add(path)
        if kind != OUTPUT:
            self._others[path] = kind

    def _skip(self, path: str, cause: str) -> None:
        self._report(f"Passed over {path}: {cause}")

    def _is_output(self, path: str) -> bool:
        """Return True for a file of the result folder's own, or an output beside its photograph."""
        if path.startswith(self._output):
            name = path[len(self._output) :].replace(os.sep, "/")
            if name in OWN_NAMES or name.startswith(f"{SET_ASIDE}/"):
                return True
        if not path.endswith(OUTPUT_SUFFIXES):
            return False
        stem = path.rsplit(".", 2)[0]
        return (path.startswith(self._output) and stem in self._stems) or os.path.isfile(stem)

    @functools.cached_property
    def _stems(self) -> set[str]:
        return {self._output + entry["name"].replace("/", os.sep) for entry in self._entries}

    @staticmethod
    def _is_mask_of_sibling(path: str) -> bool:
        """Return True for a.mask.png beside a.jpg."""
        stem = path.removesuffix(MASK)
        suffixes = (*PICTURE_SUFFIXES, *DICOM_SUFFIXES)
        return stem != path and any(
            os.path.isfile(stem + spelling) for one in suffixes for spelling in (one, one.upper())
        )

    def _is_output_of_another_folder(self, path: str) -> bool:
        return path.endswith(OUTPUT_SUFFIXES) and any(
            (folder / RECORD).exists() and (folder / JOURNAL).exists()
            for folder in Path(path).parents
            if folder != Path(self._output)
        )


def _from_manifest(path: Path, report: Callable[[str], None]) -> Inputs:
    photographs = read_listing(path, report)
    folders = {os.path.dirname(one.source) for one in photographs}
    # As the manifest spells them, where it names only files below itself.
    is_above_all = all(Path(folder).is_relative_to(path.parent) for folder in folders)
    root = str(path.parent) if is_above_all else os.path.commonpath(list(folders))
    return Inputs(photographs, root, str(path))
