"""run.json: a result folder's format, and the settings that all its rows share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from retina_filters import __version__
from retina_filters.cohort.content import digest
from retina_filters.cohort.layout import JOURNAL, RECORD, TABLE
from retina_filters.measurement.traits import TRAITS_VERSION

FOLDER_FORMAT = 2


class Record(TypedDict):
    format_version: int
    release: str
    settings: dict[str, Any]
    anatomy_models: dict[str, str]  # by task, the hashes of those that have been used
    traits_version: int
    table: str  # the hash of the results.csv that we last wrote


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
    if version == 1:
        record["traits_version"], record["table"], record["anatomy_models"] = 1, "", {}
    return record


def updated_record(
    folder: Path, earlier: Record | None, settings: dict[str, Any], redo_masks: bool
) -> Record:
    """The record for a run with these settings. Those that would mix two models are refused."""
    record = Record(
        format_version=FOLDER_FORMAT,
        release=__version__,
        settings=settings,
        anatomy_models={},
        traits_version=TRAITS_VERSION,
        table="",
    )
    if earlier is None:
        if foreign := [name for name in (TABLE, JOURNAL) if (folder / name).exists()]:
            raise ValueError(f"{folder} has a {foreign[0]} that is not ours; use a new folder")
        return record
    if earlier["traits_version"] > TRAITS_VERSION:
        raise ValueError(
            f"{folder} was measured by release {earlier['release']}; upgrade retina_filters"
        )
    before = earlier["settings"]
    commands = before["command"], settings["command"]
    if commands == ("segment", "measure"):
        record["settings"] = before
    elif commands != ("measure", "segment") and not (
        commands == ("segment", "segment") and redo_masks
    ):
        _refuse_change(folder, before, settings)
    return (
        earlier | record | {"table": earlier["table"], "anatomy_models": earlier["anatomy_models"]}
    )


def enter_anatomy_models(
    folder: Path, record: Record, hashes: Mapping[str, str], redo_masks: bool
) -> None:
    for task, sha256 in hashes.items():
        if record["anatomy_models"].get(task, sha256) != sha256 and not redo_masks:
            raise ValueError(
                f"{folder} was made with another model for {task}; give that one, "
                "use a new folder, or add --redo-masks to make its unedited pictures again"
            )
    record["anatomy_models"] = dict(hashes)


def settings_digest(settings: Mapping[str, Any]) -> str:
    stated = {name: value for name, value in settings.items() if value is not None}
    return digest(json.dumps(stated, sort_keys=True).encode())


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
