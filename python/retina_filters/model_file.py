"""The container of every model: a ZIP archive with settings.json and the method's own members."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from retina_filters.files.write import write_atomically

FORMAT_VERSION = 2
MOST_BYTES = 2**30
MODEL_NAME = "model.rfmodel"


def write_model_file(
    path: str | os.PathLike[str],
    method: str,
    settings: Mapping[str, Any],
    members: Mapping[str, bytes],
) -> None:
    import json
    import zipfile

    header = json.dumps({"format_version": FORMAT_VERSION, "method": method, **settings}, indent=1)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {"settings.json": header.encode(), **members}.items():
            # A bare ZipInfo has no date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    write_atomically(Path(path), buffer.getvalue())


def unpack_model_file(data: bytes) -> tuple[dict[str, Any], dict[str, bytes]]:
    import json
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError("it unpacks to more than 1 GiB")
        members = {name: archive.read(name) for name in archive.namelist()}
    settings = json.loads(members.pop("settings.json"))
    if settings["format_version"] == 1:
        if settings["method"] == "unet" and settings["preparation"]["kind"] == "colour":
            settings["preparation"]["coarseness_input"] = False
    elif settings["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"it has format version {settings['format_version']}, and this release reads "
            f"up to version {FORMAT_VERSION}; upgrade retina_filters"
        )
    return settings, members
