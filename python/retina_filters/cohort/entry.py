"""What a result folder knows of one photograph: its line in the journal.

These are plain dictionaries, so that keys from another tool or a later release stay in them.
"""

import json
from collections.abc import Collection
from typing import Any, Literal, NotRequired, TypedDict

from retina_filters.eye.result import Source
from retina_filters.files.content import output_digest, output_stamp
from retina_filters.files.formats.picture import Side


class FileRecord(TypedDict):
    """A file as it was last seen. `accepted` is its hash as we last wrote or measured it."""

    stamp: str
    hash: str
    accepted: str
    model: NotRequired[str]  # of a probability map


class GivenFile(TypedDict):
    """A picture of the user's that lies outside the folder, as it was last seen."""

    path: str
    stamp: str
    hash: str


class Origin(TypedDict):
    """The pixels that we put in a layer's picture, and the hashes of what they came from."""

    pixels: str
    source: Source
    model: str
    given: str
    flags: NotRequired[list[str]]  # the network's doubts, which a mask's pixels do not show


class LayerRecord(TypedDict):
    """The hash of a layer's pixels as they were last measured, and where they came from."""

    pixels: str
    origin: Origin | None  # None for a picture that lay there before we wrote any
    vessels: NotRequired[str]  # of the classes: the hash of the mask that they agree with


class Listing(TypedDict):
    """A photograph's row in a manifest."""

    manifest: str
    listed_as: str
    columns: dict[str, str]
    is_excluded: bool


class Stated(TypedDict, total=False):
    """What the user said of these very pixels."""

    pixel_size_um: float
    side: Side
    fovea: list[float]


class Replacement(TypedDict):
    """An output that is on its way into place."""

    partial: str  # the hidden file beside it that holds its content; "" deletes it
    replaces: str  # the hash of the file that was there


class Entry(TypedDict):
    file: str  # the photograph's path below the inputs
    name: str  # its outputs' path in the folder, less their suffix
    source: str
    stamp: str
    sha256: str
    pixels: str
    listing: Listing | None
    stated: Stated
    given: dict[str, GivenFile]  # by suffix
    files: dict[str, FileRecord]  # likewise
    # A "retired" entry is no row. Its pictures wait in set-aside/ for its pixels to come back.
    state: Literal["pending", "done", "failed", "missing", "retired"]
    reason: str
    key: str  # the hash of all that `values` came from
    traits_version: int
    status: str  # of the values, as are the flags
    flags: str
    # These two are JSON text, or empty. A run that changes nothing never reads them, and parsing
    # them would double its time and memory.
    layers: str
    values: str
    placing: NotRequired[dict[str, Replacement]]


def new_entry(file: str, source: str) -> Entry:
    return Entry(
        file=file,
        name=file,
        source=source,
        stamp="",
        sha256="",
        pixels="",
        listing=None,
        stated={},
        given={},
        files={},
        state="pending",
        reason="",
        key="",
        traits_version=0,
        status="",
        flags="",
        layers="",
        values="",
    )


def layers_in(entry: Entry) -> dict[str, LayerRecord]:
    """Return the entry's layers, by suffix."""
    return dict(json.loads(entry["layers"] or "{}"))


def values_in(entry: Entry) -> dict[str, Any]:
    """Return the entry's values, by column."""
    return dict(json.loads(entry["values"] or "{}"))


def store_results(entry: Entry, layers: dict[str, LayerRecord], values: dict[str, Any]) -> None:
    entry["layers"], entry["values"] = (
        json.dumps(part, separators=(",", ":")) if part else "" for part in (layers, values)
    )
    entry["status"], entry["flags"] = values.get("status", ""), values.get("flags", "")


def is_excluded(entry: Entry) -> bool:
    return entry["listing"] is not None and entry["listing"]["is_excluded"]


def is_origin(layer: LayerRecord) -> bool:
    """Return True if the layer holds the pixels that we put there."""
    return layer["origin"] is not None and layer["pixels"] == layer["origin"]["pixels"]


def source_of(layer: LayerRecord) -> Source:
    if layer["origin"] is None:
        return "given"
    return layer["origin"]["source"] if is_origin(layer) else "edited"


def is_untouched(entry: Entry, suffix: str) -> bool:
    """Return True if that output is there, as we last wrote or measured it."""
    file = entry["files"].get(suffix)
    return file is not None and file["hash"] == file["accepted"]


def is_disposable(entry: Entry, suffix: str, file_hash: str) -> bool:
    """Return True if that output, which has this hash now, holds nothing of the user's."""
    file, layer = entry["files"].get(suffix), layers_in(entry).get(suffix)
    is_ours = file is not None and file["accepted"] == file_hash
    return is_ours and (layer is None or source_of(layer) == "model")


def hash_seen(entry: Entry, suffix: str) -> str:
    file = entry["files"].get(suffix)
    return file["hash"] if file else ""


def look_at_files(entry: Entry, folder: str, suffixes: Collection[str]) -> bool:
    """Bring the entry up to date with these outputs and its known files. True if it changed."""
    files, stem, has_changed = entry["files"], f"{folder}/{entry['name']}", False
    for suffix in {*suffixes, *files}:
        if stamp := output_stamp(stem + suffix):
            if suffix not in files:
                files[suffix] = FileRecord(stamp="", hash="", accepted="")
            has_changed |= _renew(files[suffix], stem + suffix, stamp)
        else:
            has_changed |= files.pop(suffix, None) is not None
    # A given picture that is out of reach for now stays known, as the folder has a copy.
    for given in entry["given"].values():
        if stamp := output_stamp(given["path"]):
            has_changed |= _renew(given, given["path"], stamp)
    return has_changed


def _renew(file: FileRecord | GivenFile, path: str, stamp: str) -> bool:
    if file["stamp"] == stamp:
        return False
    try:
        file["hash"], file["stamp"] = output_digest(path), stamp
    except OSError:  # then it is not known to be ours
        file["hash"], file["stamp"] = "unreadable", ""
    return True
