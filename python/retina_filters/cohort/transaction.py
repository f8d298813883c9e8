"""Moves, deletes and writes several files of a folder as one step, which a crash cannot split.

All are first gathered in a hidden folder, beside their plan, and then put in their places. Renaming
that folder marks the turn, so either half can be repeated.
"""

import json
import shutil
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from retina_filters.files.write import (
    sync_folder,
    wait_for_release,
    write_atomically,
    write_durably,
)

GATHERING, PLACING, PLAN = ".gathering", ".placing", "plan.json"


class Move(NamedTuple):
    """Paths in the folder. With no target the file is deleted, and with no source it is new."""

    source: str | None
    target: str | None


def transact(folder: Path, moves: Sequence[Move], files: Mapping[str, bytes]) -> None:
    # Before the plan is written: whatever a spreadsheet saved later, finishing it would destroy.
    wait_for_release(folder, chain(files, (source for source, _ in moves if source)))
    gathering = folder / GATHERING
    gathering.mkdir()
    for index, data in enumerate(files.values()):
        write_durably(gathering / str(index), data)
    plan = [*(Move(None, name) for name in files), *moves]
    write_atomically(gathering / PLAN, json.dumps(plan).encode())
    sync_folder(gathering)
    finish_transaction(folder)


def finish_transaction(folder: Path) -> None:
    """Complete the one that was begun, if any."""
    gathering, placing = folder / GATHERING, folder / PLACING
    if (gathering / PLAN).exists():
        for index, (source, _) in enumerate(json.loads((gathering / PLAN).read_bytes())):
            if source and (folder / source).exists():
                (folder / source).rename(gathering / str(index))
        sync_folder(gathering)
        wait_for_release(gathering, (path.name for path in gathering.glob("*")))
        gathering.rename(placing)
        sync_folder(folder)
    if (placing / PLAN).exists():
        parents = set()
        for index, (_, target) in enumerate(json.loads((placing / PLAN).read_bytes())):
            if target and (placing / str(index)).exists():
                (folder / target).parent.mkdir(parents=True, exist_ok=True)
                (placing / str(index)).replace(folder / target)
                parents.add((folder / target).parent)
        for parent in parents:
            sync_folder(parent)
    for leftover in (gathering, placing):
        if leftover.exists():
            shutil.rmtree(leftover)
