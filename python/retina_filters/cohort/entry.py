"""What a result folder knows of one photograph: its line in the journal.

These are plain dictionaries, so that keys from another tool or a later release stay in them.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from retina_filters.cohort.content import Stamp, file_digest, output_stamp
from retina_filters.files.names import CLASSES, DISC, MASK

GIVEN = "given"  # before a suffix: the user's own picture, which lies outside the folder
EDITABLE = {MASK: "mask", CLASSES: "av", DISC: "disc"}  # and the manifest's column for each
FOUND_SIDE = "found_side"  # the model's, which a manifest or a DICOM tag overrides
UNHASHED = ""  # an output that we wrote before hashes were kept


class StageRecord(TypedDict):
    """An input of None was not recorded, and matches any."""

    version: int
    inputs: Sequence[str | None]
    output: str
    values: dict[str, Any]


class FileRecord(TypedDict):
    hash: str
    stamp: Stamp


class Entry(TypedDict):
    name: str  # its outputs' path in the folder, less their suffix
    source: str
    stamp: Stamp
    sha256: str
    listed_as: str  # the manifest's own spelling of `source`
    columns: dict[str, str]
    pixel_size_um: float | None
    given: dict[str, str]  # by suffix: the path of the user's own picture
    state: Literal["new", "pending", "done", "failed", "missing"]  # "new" has never had a row
    reason: str
    stages: dict[str, StageRecord]
    files: dict[str, FileRecord]  # by suffix: what was last seen on disk
    written: dict[str, str]  # by suffix: the hash of what we wrote


def new_entry(name: str, source: str) -> Entry:
    return Entry(
        name=name,
        source=source,
        stamp=[],
        sha256="",
        listed_as="",
        columns={},
        pixel_size_um=None,
        given={},
        state="new",
        reason="",
        stages={},
        files={},
        written={},
    )


def is_users(entry: Entry, suffix: str) -> bool:
    """Whether that output is there, and is not the file that we wrote."""
    seen = entry["files"].get(suffix)
    return seen is not None and seen["hash"] != entry["written"].get(suffix)


def hash_seen(entry: Entry, suffix: str) -> str:
    seen = entry["files"].get(suffix)
    return seen["hash"] if seen else ""


def look_at_files(entry: Entry, folder: str, suffixes: frozenset[str]) -> None:
    """Bring `files` up to date with the disk, for these outputs and those known before."""
    files, stem = entry["files"], f"{folder}/{entry['name']}"
    for suffix in suffixes.union(entry["written"], files):
        if suffix.startswith(GIVEN):
            continue
        if not _look_at(files, suffix, stem + suffix):
            files.pop(suffix, None)
        elif entry["written"].get(suffix) == UNHASHED:
            entry["written"][suffix] = files[suffix]["hash"]
    # A given picture that is out of reach for now stays known, as the folder has a copy.
    for suffix, path in entry["given"].items():
        _look_at(files, GIVEN + suffix, path)


def _look_at(files: dict[str, FileRecord], key: str, path: str) -> bool:
    stamp = output_stamp(path)
    if stamp and (key not in files or files[key]["stamp"] != stamp):
        try:
            files[key] = {"hash": file_digest(path), "stamp": stamp}
        except OSError:  # then it is not known to be ours, and is left alone
            files[key] = {"hash": "unreadable", "stamp": []}
    return bool(stamp)
