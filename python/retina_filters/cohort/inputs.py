"""The photographs that a command was given: files, folder trees or a manifest."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from retina_filters.cohort.entry import EDITABLE
from retina_filters.cohort.layout import OWN_NAMES, SET_ASIDE, TABLE
from retina_filters.datasets.matching import match, pictures_in
from retina_filters.files.finding import files_below, other_kind
from retina_filters.files.manifest import MANIFEST_SUFFIXES, ManifestRow, read_manifest
from retina_filters.files.names import MASK, OUTPUT_SUFFIXES
from retina_filters.measurement.columns import PIXEL_SIZE
from retina_filters.measurement.traits import check_pixel_size


@dataclass(frozen=True)
class Input:
    """A photograph's absolute path. The rest comes from a manifest, if `listed_as` is not empty."""

    source: str
    listed_as: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    pixel_size_um: float | None = None
    given: Mapping[str, str] = field(default_factory=dict)  # by suffix; "" says that there is none


@dataclass(frozen=True)
class Inputs:
    """`root` is the folder that holds them all."""

    photographs: list[Input]
    root: str


def find_inputs(
    given: Sequence[str | os.PathLike[str]],
    output: Path,
    known: Collection[str],
    report: Callable[[str], None],
    *,
    masks_count: bool,
) -> Inputs:
    """`known` has the photographs of earlier runs, which may be out of reach for now.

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
        return _from_manifest(Path(paths[0]))

    def is_known(path: str) -> bool:
        return any(source == path or source.startswith(path + os.sep) for source in known)

    if absent := [path for path in paths if not os.path.exists(path) and not is_known(path)]:
        raise ValueError(f"{absent[0]} does not exist")
    files = _pictures([path for path in paths if os.path.exists(path)], output, known, report)
    sources = [path for path in files if not path.endswith(OUTPUT_SUFFIXES)]
    is_own_folder = bool(known) and paths == [str(output)]
    if not sources and masks_count and not is_own_folder:
        sources = [path for path in files if path.endswith(MASK)]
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
        replace(
            one,
            given={**one.given, MASK: one.given.get(MASK) or str(masks.get(names[one.source], ""))},
        )
        for one in inputs.photographs
    ]
    return Inputs(photographs, inputs.root)


def name_below(root: str, source: str) -> str:
    """The whole file name is kept, so that 1.jpg and 1.png cannot collide."""
    return source[len(root) :].lstrip(os.sep).replace(os.sep, "/")


def _pictures(
    paths: Sequence[str], output: Path, known: Collection[str], report: Callable[[str], None]
) -> list[str]:
    """A file that was named outright counts as a picture, so that it gets a row."""

    def skip(path: str, cause: str) -> None:
        report(f"Passed over {path}: {cause}")

    ours = {str(output / name) for name in OWN_NAMES}
    set_aside = str(output / SET_ASIDE) + os.sep
    found, others = set(), Counter[str]()
    for given in paths:
        if not os.path.isdir(given):
            found.add(given)
            continue
        for path in files_below(given, skip):
            if path in ours or path.startswith(set_aside):
                continue
            if path in known or path.endswith(OUTPUT_SUFFIXES) or not (kind := other_kind(path)):
                found.add(path)
            else:
                others[kind] += 1
    if others:
        kinds = ", ".join(f"{count} {kind}" for kind, count in others.most_common())
        report(f"Passed over {others.total()} file(s) that are not photographs we read: {kinds}")
    return sorted(found)


def _from_manifest(path: Path) -> Inputs:
    rows = read_manifest(path, "file", optional=[PIXEL_SIZE.name, *EDITABLE.values()])
    folders = {os.path.dirname(source) for source in rows}
    # As the manifest spells them, where it names only files below itself.
    is_above_all = all(Path(folder).is_relative_to(path.parent) for folder in folders)
    root = str(path.parent) if is_above_all else os.path.commonpath(list(folders))
    return Inputs([_from_row(source, row) for source, row in rows.items()], root)


def _from_row(source: str, row: ManifestRow) -> Input:
    try:
        pixel_size_um = _parse_pixel_size(row.take(PIXEL_SIZE.name))
    except ValueError as error:
        raise ValueError(f"{row.place}: {error}") from error
    cells = {suffix: row.take(name) for suffix, name in EDITABLE.items() if name in row.cells}
    given = {suffix: cell and row.resolve(cell) for suffix, cell in cells.items()}
    patient = {"patient": row.patient} if row.patient else {}
    return Input(source, row.file, row.cells | patient, pixel_size_um, given)


def _parse_pixel_size(cell: str) -> float | None:
    """A comma can only be a decimal one: no pixel is thousands of micrometres wide."""
    if cell.lower() in ("", "na", "n/a", "nan"):
        return None
    if not re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", cell):
        raise ValueError(f"{PIXEL_SIZE.name} must be a number or empty; got {cell!r}")
    return check_pixel_size(float(cell.replace(",", ".")))
