"""Brings a folder's entries in line with the inputs and the disk, and finds what is left to do."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from retina_filters.cohort.entry import (
    Entry,
    GivenFile,
    is_excluded,
    is_untouched,
    layers_in,
    look_at_files,
    new_entry,
)
from retina_filters.cohort.folder import ResultFolder
from retina_filters.cohort.identity import Identities, Placement
from retina_filters.cohort.job import Job
from retina_filters.cohort.layout import FOLDER_SUFFIXES
from retina_filters.cohort.rearranging import Rearrangement
from retina_filters.cohort.record import Record
from retina_filters.files.content import output_stamp, why_unreachable

GONE = "the photograph is gone or cannot be opened"


class Plan(NamedTuple):
    inputs: int  # they are the journal's first entries
    todo: list[Entry]


def plan_run(
    folder: ResultFolder, record: Record, job: Job, identities: Identities, manifest: str | None
) -> Plan:
    journal, placements = folder.journal, identities.placements
    _discard_shared_outputs(folder)
    names = folder.names.for_outputs((one.file for one in placements), journal.entries)
    renamed = [
        (one.entry, names[one.file])
        for one in placements
        if one.entry and one.entry["name"] != names[one.file]
    ]
    retired = [entry for entry in identities.displaced if entry["state"] == "retired"]
    replaced = {one["source"]: one for one in identities.displaced if one["state"] != "retired"}
    changes = Rearrangement(
        folder.path, folder.names, renamed, list(replaced.values()), identities.damaged
    )

    entries = [one.entry or _successor(one, replaced.get(one.source)) for one in placements]
    if manifest and (count := _exclude_unlisted(manifest, placements, entries)):
        journal.has_changed = True
        folder.note(f"Excluded {count} row(s) that {manifest} no longer lists")
    for entry, placement in zip(entries, placements, strict=True):
        update = _update_for(entry, placement, names[placement.file], identities.sha256s)
        if not update.items() <= entry.items():
            entry.update(update)  # type: ignore[typeddict-item]
            journal.has_changed = True
    in_order = {entry["name"]: entry for entry in (*entries, *retired, *changes.retired)}
    journal.has_changed |= list(in_order) != list(journal.entries)
    journal.entries = in_order
    if changes.moves:
        for entry in entries:  # until the files have been looked at, no row can be vouched for
            entry["state"] = "pending" if entry["state"] == "done" else entry["state"]
        folder.save(record, None, changes.moves)
        journal.has_changed = True
        for note in changes.notes:
            folder.note(note)

    path, todo = str(folder.path), []
    for entry, placement in zip(entries, placements, strict=True):
        if is_excluded(entry):
            continue
        before = entry["state"], entry["reason"]
        journal.has_changed |= look_at_files(entry, path, job.outputs)
        _set_state(job, entry, placement)
        journal.has_changed |= (entry["state"], entry["reason"]) != before
        if entry["state"] == "pending":
            todo.append(entry)
    if todo:
        folder.save(record, None)
    return Plan(sum(one.listed is not None for one in placements), todo)


def _discard_shared_outputs(folder: ResultFolder) -> None:
    """Set aside the outputs that two rows share, as on a drive that ignores case."""
    entries = folder.journal.entries
    for alike in folder.names.merged(name for name in entries if entries[name]["files"]):
        for name in alike:
            for path in (name + suffix for suffix in FOLDER_SUFFIXES):
                if output_stamp(f"{folder.path}/{path}"):
                    kept = folder.keep_copy(path)
                    (folder.path / path).unlink()
                    folder.note(f"Set {path} aside as {kept}: {' and '.join(alike)} shared it")
            entries[name]["files"], entries[name]["layers"] = {}, ""


def _successor(placement: Placement, replaced: Entry | None) -> Entry:
    """Other pixels at a known path keep its row of the manifest, but nothing that was stated."""
    entry = new_entry(placement.file, placement.source)
    entry["listing"] = replaced["listing"] if replaced else None
    return entry


def _exclude_unlisted(
    manifest: str, placements: Collection[Placement], entries: Collection[Entry]
) -> int:
    """Exclude the rows that were taken out of this manifest, and return their number.

    A manifest that lists at least half of another's rows is that one under a new name.
    """
    rows = [
        (listing, placement.listed is not None)
        for placement, entry in zip(placements, entries, strict=True)
        if (listing := entry["listing"]) and not listing["is_excluded"]
    ]
    lead = Counter[str]()  # of the rows that are listed again, over those that are not
    for listing, is_listed in rows:
        lead[listing["manifest"]] += 1 if is_listed else -1
    taken_out = [
        listing
        for listing, is_listed in rows
        if not is_listed and (listing["manifest"] == manifest or lead[listing["manifest"]] >= 0)
    ]
    for listing in taken_out:
        listing["is_excluded"] = True
    return len(taken_out)


def _update_for(
    entry: Entry, placement: Placement, name: str, sha256s: Mapping[str, str]
) -> dict[str, object]:
    """Return the entry's keys as this run finds them. What it does not state stays as it was."""
    update: dict[str, object] = {
        "file": placement.file,
        "name": name,
        "source": placement.source,
        "stamp": placement.stamp or entry["stamp"],
        "sha256": sha256s.get(placement.source, entry["sha256"]),
        "state": "pending" if entry["state"] == "retired" else entry["state"],
    }
    if entry["listing"] and entry["source"] != placement.source and entry["file"] != placement.file:
        update["listing"] = entry["listing"] | {"listed_as": ""}
    if not (listed := placement.listed):
        return update
    if listed.listing:  # a manifest states everything
        update["listing"], update["stated"], paths = listed.listing, listed.stated, listed.given
    else:
        update["stated"] = entry["stated"] | listed.stated
        paths = {suffix: given["path"] for suffix, given in entry["given"].items()} | dict(
            listed.given
        )
    known = {given["path"]: given for given in entry["given"].values()}
    update["given"] = {
        suffix: known.get(path) or GivenFile(path=path, stamp="", hash="")
        for suffix, path in paths.items()
        if path
    }
    return update


def _set_state(job: Job, entry: Entry, placement: Placement) -> None:
    """A row is current, or it is done again."""
    if not placement.stamp and entry["values"]:
        entry["state"], entry["reason"] = "missing", GONE
        if not all(
            is_untouched(entry, suffix) for suffix in layers_in(entry) if suffix in entry["files"]
        ):
            entry["reason"] += ", and its pictures have changed since these values"
    elif not placement.stamp:
        entry["state"], entry["reason"] = "failed", why_unreachable(entry["source"])
    elif entry["key"] == job.row_key(entry) and job.outputs <= entry["files"].keys():
        entry["state"], entry["reason"] = "done", ""
    elif entry["state"] not in ("done", "failed") or entry["key"] != job.narrow_key(entry):
        entry["state"], entry["reason"] = "pending", ""
