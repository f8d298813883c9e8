"""Moves, deletes and writes several files of a folder as one step, which a crash cannot split.

All are first gathered in a hidden folder, beside their plan, and then put in their places. Renaming
that folder marks the turn, so either half can be repeated.
"""

import errno
import json
import shutil
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from retina_filters.files.content import output_digest, stamp_of
from retina_filters.files.names import SET_ASIDE
from retina_filters.files.write import (
    sync_folder,
    wait_for_release,
    write_atomically,
    write_durably,
)

GATHERING, PLACING, PLAN = ".gathering", ".placing", "plan.json"
# Any other error in writing, such as a full disk, would meet the next file too.
ERRORS_OF_ONE_NAME = (
    errno.ENAMETOOLONG,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.EEXIST,
    errno.EINVAL,
    errno.EILSEQ,
)


class Move(NamedTuple):
    """Paths in the folder. With no target the file is deleted, and with no source it is new."""

    source: str | None
    target: str | None


def transact(folder: Path, moves: Sequence[Move], files: Mapping[str, bytes]) -> list[str]:
    """Make the moves and write the files. Return notes for the user."""
    # Before the plan is written: whatever a spreadsheet saved later, finishing it would destroy.
    wait_for_release(folder, chain(files, (source for source, _ in moves if source)))
    gathering = folder / GATHERING
    gathering.mkdir()
    for index, data in enumerate(files.values()):
        write_durably(gathering / str(index), data)
    plan = [*(Move(None, name) for name in files), *moves]
    write_atomically(gathering / PLAN, json.dumps(plan).encode())
    sync_folder(gathering)
    return finish_transaction(folder)


def finish_transaction(folder: Path) -> list[str]:
    """Complete the one that was begun, if any. Return notes for the user."""
    notes = []
    gathering, placing = folder / GATHERING, folder / PLACING
    if (gathering / PLAN).exists():
        for index, (source, _) in enumerate(json.loads((gathering / PLAN).read_bytes())):
            if source and stamp_of(str(folder / source)):
                (folder / source).rename(gathering / str(index))
        sync_folder(gathering)
        wait_for_release(gathering, (path.name for path in gathering.glob("*")))
        gathering.rename(placing)
        sync_folder(folder)
    if (placing / PLAN).exists():
        parents = set()
        for index, (source, target) in enumerate(json.loads((placing / PLAN).read_bytes())):
            if target and (placing / str(index)).exists():
                placed = _place(placing / str(index), folder / target, folder / SET_ASIDE)
                if placed != folder / target:
                    notes.append(f"Set {source} aside as {placed}: it cannot be named {target}")
                parents.add(placed.parent)
        for parent in parents:
            sync_folder(parent)
    for leftover in (gathering, placing):
        if leftover.exists():
            shutil.rmtree(leftover)
    return notes


def _place(file: Path, target: Path, refuge: Path) -> Path:
    """Move a file to its target, or else to the refuge: one bad name must not jam the folder."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        return file.replace(target)
    except OSError as error:
        if error.errno not in ERRORS_OF_ONE_NAME:
            raise
    refuge.mkdir(exist_ok=True)
    return file.replace(refuge / (output_digest(str(file)) + target.suffix))
