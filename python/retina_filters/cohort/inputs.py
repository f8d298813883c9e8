"""The photographs that a command was given: files, folder trees or a manifest."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retina_filters.files.names import OUTPUT_SUFFIXES, pictures_below
from retina_filters.files.tables import read_table, rows_by_file
from retina_filters.measurement.traits import check_pixel_size

PIXEL_SIZE = "pixel_size_um"


@dataclass(frozen=True)
class Input:
    """A photograph, and its path below the folder that holds all the inputs."""

    path: Path
    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    pixel_size_um: float | None = None

    def output(self, folder: Path, suffix: str) -> Path:
        """The whole name is kept, so that 1.jpg and 1.png cannot collide."""
        return folder / (self.name + suffix)


def find_inputs(
    given: Sequence[Path], earlier_root: str | None, pixel_size_um: float | None = None
) -> tuple[str, list[Input]]:
    """The root that names are relative to, and the inputs.

    Inputs that lie below `earlier_root` keep that root, so a rerun on part of a cohort agrees.
    """
    # Links stay unresolved, so that outputs mirror the tree that the user sees.
    paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100
    if missing := [path for path in paths if not path.exists()]:
        raise ValueError(f"{missing[0]} does not exist")
    if pixel_size_um is not None:
        check_pixel_size(pixel_size_um)

    rows: dict[Path, tuple[dict[str, str], float | None]]
    if any(path.suffix.lower() in (".csv", ".tsv") and path.is_file() for path in paths):
        if len(paths) > 1:
            raise ValueError("a manifest must be the only input")
        rows = _read_manifest(paths[0], pixel_size_um)
        folders = {path.parent for path in rows}
        # As the manifest spells them, where it names only files below itself.
        if all(folder.is_relative_to(paths[0].parent) for folder in folders):
            folders = {paths[0].parent}
    else:
        found = {
            one for path in paths for one in (pictures_below(path) if path.is_dir() else [path])
        }
        photographs = (
            path for path in sorted(found, key=str) if not path.name.endswith(OUTPUT_SUFFIXES)
        )
        rows = {path: ({}, pixel_size_um) for path in photographs}
        folders = {path if path.is_dir() else path.parent for path in paths}
    if not rows:
        raise ValueError(f"found no photographs in {', '.join(map(str, given))}")

    root = os.path.commonpath(folders)
    if earlier_root and Path(root).is_relative_to(earlier_root):
        root = earlier_root
    depth = len(Path(root).parts)
    return root, [Input(path, "/".join(path.parts[depth:]), *row) for path, row in rows.items()]


def _read_manifest(
    path: Path, pixel_size_um: float | None
) -> dict[Path, tuple[dict[str, str], float | None]]:
    rows = read_table(path, ["file"], [PIXEL_SIZE])
    found = {}
    for file, line in rows_by_file(path, rows, "file").items():
        row = rows[line]
        del row["file"]
        if PIXEL_SIZE in row and pixel_size_um is not None:
            raise ValueError(f"{path} has a {PIXEL_SIZE} column; leave out --pixel-size-um")
        try:
            size = _parse_pixel_size(row.pop(PIXEL_SIZE)) if PIXEL_SIZE in row else pixel_size_um
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from error
        found[file] = row, size
    return found


def _parse_pixel_size(cell: str) -> float | None:
    """A comma can only be a decimal one: no pixel is thousands of micrometres wide."""
    if cell.lower() in ("", "na", "n/a", "nan"):
        return None
    if not re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", cell):
        raise ValueError(f"{PIXEL_SIZE} must be a number or empty; got {cell!r}")
    return check_pixel_size(float(cell.replace(",", ".")))
