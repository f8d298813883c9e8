"""Brings a folder's entries in line with the inputs and the disk, and finds what is left to do."""

from dataclasses import dataclass

from retina_filters.cohort.entry import GIVEN, Entry, hash_seen, look_at_files, new_entry
from retina_filters.cohort.folder import ResultFolder
from retina_filters.cohort.identity import Placement, identify
from retina_filters.cohort.inputs import Inputs
from retina_filters.cohort.job import Job
from retina_filters.cohort.rearranging import Rearrangement
from retina_filters.cohort.record import FOLDER_FORMAT, Record
from retina_filters.cohort.stages import next_stage
from retina_filters.files.names import MASK

GONE = "the photograph is gone or cannot be opened"


@dataclass(frozen=True)
class Plan:
    listed: list[str]  # the names of this run's inputs
    todo: list[Entry]


def plan_run(
    folder: ResultFolder,
    record: Record,
    job: Job,
    inputs: Inputs,
    pixel_size_um: float | None,
    threads: int,
) -> Plan:
    known = {
        name: entry for name, entry in folder.journal.entries.items() if entry["state"] != "new"
    }
    identities = identify(inputs, known, threads)
    folder.remove_leftovers()
    changes = Rearrangement(folder.path)
    is_upgrade = (
        folder.stored_record is not None and folder.stored_record["format_version"] < FOLDER_FORMAT
    )
    if is_upgrade:
        changes.clear_failed(known.values())
    changes.follow(identities)

    before = [entry | {"files": dict(entry["files"])} for entry in folder.journal.entries.values()]
    replaced = {entry["source"]: entry for entry in identities.displaced}
    entries = [
        _updated(one, replaced.get(one.source), pixel_size_um) for one in identities.placements
    ]
    folder.journal.entries = {entry["name"]: entry for entry in entries}
    if is_rearranged := bool(changes.moves or is_upgrade):
        for entry in entries:  # until the files have been looked at, no row can be vouched for
            entry["state"] = "pending" if entry["state"] == "done" else entry["state"]
        folder.journal.has_changed = True
        folder.save(record, None, changes)

    path, suffixes, todo = str(folder.path), job.suffixes, []
    for entry, placement in zip(entries, identities.placements, strict=True):
        look_at_files(entry, path, suffixes)
        if _needs_work(job, entry, placement):
            todo.append(entry)
    folder.journal.has_changed |= is_rearranged or entries != before
    if todo:
        folder.save(record, None)
        folder.remove_partials(todo)
    return Plan([one.name for one in identities.placements if one.listed], todo)


def _updated(placement: Placement, replaced: Entry | None, pixel_size_um: float | None) -> Entry:
    """What a run does not state of a photograph stays as it was."""
    entry = placement.entry or new_entry(placement.name, placement.source)
    if placement.entry is None and replaced:
        entry["state"] = "pending"
        for key in ("listed_as", "columns", "pixel_size_um"):
            entry[key] = replaced[key]
    if entry["source"] != placement.source and entry["name"] != placement.name:
        entry["listed_as"] = ""
    entry["name"], entry["source"] = placement.name, placement.source
    entry["stamp"] = placement.stamp or entry["stamp"]
    if listed := placement.listed:
        if listed.listed_as:
            entry["listed_as"], entry["columns"] = listed.listed_as, dict(listed.columns)
            entry["pixel_size_um"] = listed.pixel_size_um
        entry["pixel_size_um"] = pixel_size_um or entry["pixel_size_um"]
        for suffix, path in listed.given.items():
            if path != entry["given"].get(suffix, ""):
                entry["files"].pop(GIVEN + suffix, None)
        entry["given"] = {
            suffix: path for suffix, path in (entry["given"] | dict(listed.given)).items() if path
        }
    return entry


def _needs_work(job: Job, entry: Entry, placement: Placement) -> bool:
    """Sets the entry's state too."""
    if not placement.stamp and entry["stages"]:
        entry["state"], entry["reason"] = "missing", GONE
        measured = entry["stages"].get("mask")
        if measured and measured["inputs"] and measured["inputs"][0] != hash_seen(entry, MASK):
            entry["reason"] += ", and its mask has changed since these values"
        return False
    if next_stage(job, entry) is None:
        entry["state"], entry["reason"] = "done", ""
        return False
    if entry["state"] == "failed" and not placement.listed:
        return False
    entry["state"], entry["reason"] = "new" if entry["state"] == "new" else "pending", ""
    return True
