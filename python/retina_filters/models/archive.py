"""The container of every model: a ZIP archive with settings.json and the method's own members."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.files.write import write_atomically
from retina_filters.models.migrations import MODEL_FORMAT, migrated

MAX_UNPACKED_BYTES = 2**30
MODEL_NAME = "model.rfmodel"


def write_model_file(
    path: str | os.PathLike[str],
    method: str,
    settings: Mapping[str, Any],
    members: Mapping[str, bytes],
) -> None:
    import json
    import zipfile

    header = json.dumps({"format_version": MODEL_FORMAT, "method": method, **settings}, indent=1)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {"settings.json": header.encode(), **members}.items():
            # A bare ZipInfo has no date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    write_atomically(Path(path), buffer.getvalue())


def unpack_model_file(data: bytes) -> tuple[dict[str, Any], dict[str, bytes]]:
    import json

    members = _unpack(data)
    return migrated(json.loads(members.pop("settings.json"))), members


def read_arrays(npz: bytes) -> dict[str, Array]:
    return {
        name.removesuffix(".npy"): np.load(io.BytesIO(data)) for name, data in _unpack(npz).items()
    }


def _unpack(data: bytes) -> dict[str, bytes]:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise ValueError("it unpacks to more than 1 GiB")
        members = {}
        for entry in entries:
            # zipfile stops at a stated size only for these, and only if read() is given one.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"its member {entry.filename} is not compressed with Deflate")
            with archive.open(entry) as member:
                members[entry.filename] = member.read(entry.file_size + 1)
    return members
