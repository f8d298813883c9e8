"""Finds the photographs that a command was given, and works through them on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from retina_filters.files.read import is_picture_name


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)
Result = TypeVar("Result")

ENHANCED = ".enhanced.png"
ERRORS = ".errors.png"
MASK = ".mask.png"
OVERLAY = ".overlay.jpg"
OUTPUT_SUFFIXES = (ENHANCED, ERRORS, MASK, OVERLAY)


@dataclass(frozen=True)
class Input:
    """A photograph, and its path below the folder that holds all the inputs."""

    path: Path
    name: str

    def output(self, folder: Path, suffix: str) -> Path:
        """The whole name is kept, so that 1.jpg and 1.png cannot collide."""
        return folder / (self.name + suffix)


@dataclass(frozen=True)
class Outcome(Generic[Item, Result]):
    """A result, or the reason why there is none."""

    item: Item
    result: Result | None
    reason: str = ""


def find_inputs(given: Sequence[Path]) -> list[Input]:
    """Files as they are, and the pictures below folders, less our own outputs."""
    # Links stay unresolved, so that outputs mirror the tree that the user sees.
    paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100
    found: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        found.update(pictures_below(path) if path.is_dir() else [path])
    photographs = sorted(path for path in found if not path.name.endswith(OUTPUT_SUFFIXES))
    if not photographs:
        raise ValueError(f"found no photographs in {', '.join(map(str, given))}")
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in paths])
    return [Input(path, path.relative_to(root).as_posix()) for path in photographs]


def pictures_below(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Follows links, except in circles. A folder that cannot be listed is an error, not a gap."""
    real = folder.resolve()
    if real in ancestors:
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from pictures_below(path, ancestors | {real})
        elif is_picture_name(path) or (path.is_file() and _is_dicom(path)):
            yield path


def _is_dicom(path: Path) -> bool:
    """Archives often name these files by a number alone. DICOMDIR is only their index."""
    if path.suffix[1:].isalpha() or path.name.upper() == "DICOMDIR":
        return False
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def run(
    items: Sequence[Item], work: Callable[[Item, int], Result], threads: int
) -> Iterable[Outcome[Item, Result]]:
    """Call `work(item, threads)` for each item, and yield the outcomes in order.

    A bad file costs its own outcome alone. Only a few items are in flight, so memory stays flat.
    """
    workers = max(1, min(threads, len(items)))

    def attempt(item: Item) -> Outcome[Item, Result]:
        try:
            return Outcome(item, work(item, threads // workers))
        except (ValueError, TypeError, OSError, MemoryError) as error:
            return Outcome(item, None, str(error) or type(error).__name__)

    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Outcome[Item, Result]]] = deque()
        for item in items:
            pending.append(pool.submit(attempt, item))
            if len(pending) >= 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
