"""run.json: a result folder's format, and the settings that all its rows share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from retina_filters import __version__
from retina_filters.cohort.layout import JOURNAL, RECORD, TABLE
from retina_filters.files.content import DIGEST_LENGTH, digest
from retina_filters.measurement.traits import TRAITS_VERSION
from retina_filters.models.network import VESSEL_TASK

FOLDER_FORMAT = 3


class Record(TypedDict):
    format_version: int
    release: str
    settings: dict[str, Any]
    anatomy_models: dict[str, str]  # by task, the hashes of those that have been used
    traits_version: int
    table: str  # the hash of the results.csv that we last wrote
    journal: str  # and of the journal that it came from


def read_record(folder: Path) -> Record | None:
    if not (folder / RECORD).exists():
        return None
    try:
        record: Record = json.loads((folder / RECORD).read_bytes())
        version = int(record["format_version"])
        if version <= FOLDER_FORMAT:
            record["settings"]["command"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{folder / RECORD} is damaged, or not ours") from error
    if version > FOLDER_FORMAT:
        raise ValueError(f"{folder} has format version {version}; upgrade retina_filters")
    return record


def updated_record(
    folder: Path,
    earlier: Record | None,
    settings: dict[str, Any],
    anatomy_models: dict[str, str],
    *,
    redo_masks: bool,
) -> Record:
    """Return the record for a run with these settings. Refuse any that would mix two models."""
    record = Record(
        format_version=FOLDER_FORMAT,
        release=__version__,
        settings=settings,
        anatomy_models=anatomy_models,
        traits_version=TRAITS_VERSION,
        table=earlier["table"] if earlier else "",
        journal=earlier["journal"] if earlier else "",
    )
    if earlier is None:
        if foreign := [name for name in (TABLE, JOURNAL) if (folder / name).exists()]:
            raise ValueError(f"{folder} has a {foreign[0]} that is not ours; use a new folder")
        return record
    if earlier["traits_version"] > TRAITS_VERSION:
        raise ValueError(
            f"{folder} was measured by release {earlier['release']}; upgrade retina_filters"
        )
    match earlier["settings"]["command"], settings["command"]:
        case "segment", "measure":
            record["settings"] = earlier["settings"]
        case "measure", "segment":
            pass
        case "segment", "segment" if redo_masks:
            pass
        case _:
            _refuse_change(folder, earlier["settings"], settings)
    for task, sha256 in earlier["anatomy_models"].items():
        if anatomy_models.get(task) != sha256 and not redo_masks:
            raise ValueError(
                f"{folder} was made with another model for {task}; give that one, "
                "use a new folder, or add --redo-masks to make its unedited pictures again"
            )
    return earlier | record


def model_hashes(settings: Mapping[str, Any], anatomy_models: Mapping[str, str]) -> dict[str, str]:
    """Name each task's model as a layer's origin does. The vessels' includes its settings."""
    stated = {name: value for name, value in settings.items() if value is not None}
    anatomy = {task: sha256[:DIGEST_LENGTH] for task, sha256 in anatomy_models.items()}
    return {VESSEL_TASK: digest(json.dumps(stated, sort_keys=True).encode()), **anatomy}


def _refuse_change(folder: Path, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    for name in {**now, **before}:
        if before.get(name) == now.get(name):
            continue
        cause = "another model" if name == "model_sha256" else "other settings"
        remedy = "use a new folder"
        if before["command"] == now["command"] == "segment":
            remedy += (
                ", or add --redo-masks to make its unedited masks again, "
                "or keep its masks and run measure"
            )
        raise ValueError(
            f"{folder} was made with {cause} "
            f"({name} {before.get(name)}, not {now.get(name)}); {remedy}"
        )
