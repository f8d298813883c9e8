"""Pairs photographs with the files that belong to them, by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from retina_filters.datasets.sample import DatasetError
from retina_filters.files.finding import pictures_below
from retina_filters.files.names import MASK, OUTPUT_SUFFIXES, folded


def pictures_in(folder: Path) -> dict[str, Path]:
    """Pictures by their path below `folder`; none if it does not exist."""
    found = pictures_below(folder) if folder.is_dir() else ()
    return {path.relative_to(folder).as_posix(): path for path in found}


def stem(name: str) -> str:
    return str(PurePosixPath(name.removesuffix(".gz")).with_suffix(""))


def match(names: Iterable[str], files: dict[str, Path]) -> dict[str, Path]:
    """For a/1.jpg, find a/1.png, a/1.jpg.mask.png or a/1_anything.png, in any case.

    A file goes to the longest name that fits it, so 1_2.png belongs to 1_2.jpg and not to 1.jpg.
    """
    owners: dict[str, list[str]] = defaultdict(list)
    for name in names:
        for key in {folded(name), folded(stem(name))}:
            owners[key].append(name)
    # Of our own outputs beside a mask, only that one is meant.
    not_masks = tuple(suffix for suffix in OUTPUT_SUFFIXES if suffix != MASK)
    claims: dict[str, list[Path]] = defaultdict(list)
    faults = []
    for name, path in files.items():
        # A gzipped file often lies beside its unpacked copy.
        if name.endswith(not_masks) or (name.endswith(".gz") and name[:-3] in files):
            continue
        fitting = next((owners[key] for key in _prefixes(folded(name)) if key in owners), [])
        if len(fitting) > 1:
            faults.append(f"{path} could belong to {' or '.join(fitting)}")
        for owner in fitting[:1]:
            claims[owner].append(path)
    for name, paths in claims.items():
        if len(paths) > 1:
            faults.append(f"{name} matches several files: {', '.join(map(str, paths))}")
    if faults:
        raise DatasetError(faults)
    return {name: paths[0] for name, paths in claims.items()}


def _prefixes(name: str) -> Iterator[str]:
    """Longest first. A tail that is a number names another photograph, not a kind."""
    yield name
    for separator in reversed(list(re.finditer(r"[._ -](?=[^/]*$)", name))):
        if re.match(r"\d+([._ -]|$)", name[separator.end() :]):
            return
        yield name[: separator.start()]
