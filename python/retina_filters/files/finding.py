"""Finds the pictures in a folder tree, and says what the other files are."""

import gzip
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from retina_filters.files.names import DICOM_SUFFIXES, PICTURE_SUFFIXES, has_suffix

SIGNATURE_BYTES = 132
PICTURE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP|P[1-6]\s+[#\d]"
    rb"|.{4}jP  |\xff\x4f\xff\x51|.{4}ftypavif",
    re.DOTALL,
)
# These begin like a TIFF, but hold a sensor's raw values behind a small preview.
CAMERA_RAW_SUFFIXES = (".arw", ".cr2", ".dng", ".nef", ".nrw", ".pef", ".sr2", ".srw")
OPHTHALMIC_PHOTOGRAPHY = "OP"
NOT_PHOTOGRAPHS = re.compile("Tomography|Volume|Thickness Map|Topography|Video|Waveform")


def files_below(
    folder: str, skip: Callable[[str, str], None], ancestors: frozenset[str] = frozenset()
) -> Iterator[str]:
    """Files in depth, less hidden ones such as macOS's `._*`. Follows links, except in circles.

    `skip` gets the path of what cannot be opened or listed, and the cause.
    """
    real = os.path.realpath(folder)
    if real in ancestors:
        return
    try:
        with os.scandir(folder) as listing:
            found = [one for one in listing if not one.name.startswith(".")]
    except OSError as error:
        skip(folder, f"it cannot be listed ({error.strerror})")
        return
    for one in sorted(found, key=lambda one: one.name):
        try:
            is_folder, is_file = one.is_dir(), one.is_file()
        except OSError as error:
            skip(one.path, f"it cannot be opened ({error.strerror})")
            continue
        if is_folder:
            yield from files_below(one.path, skip, ancestors | {real})
        elif is_file:
            yield one.path
        else:  # reading a pipe would wait for ever
            skip(one.path, "it is a pipe, a device or a broken link")


def pictures_below(folder: Path) -> Iterator[Path]:
    """For labelled sets, where a gap would change the scores, and so is an error."""

    def refuse(path: str, cause: str) -> None:
        raise ValueError(f"cannot use {path}: {cause}")

    return (Path(path) for path in files_below(str(folder), refuse) if not other_kind(path))


def other_kind(path: str) -> str:
    """What the file is if it is no single picture, such as ".txt" or "DICOM volume"; else "".

    A file with a picture's suffix counts as one, so that damage to it is reported.
    """
    if has_suffix(path, PICTURE_SUFFIXES):
        return ""
    kind = Path(path).suffix.lower() or "no suffix"
    if kind in CAMERA_RAW_SUFFIXES:
        return kind
    try:
        with gzip.open(path) if kind == ".gz" else Path(path).open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
            if start[128:] == b"DICM":
                file.seek(0)
                return _other_dicom_kind(file)
    except (OSError, EOFError):
        start = b""
    return "" if has_suffix(path, DICOM_SUFFIXES) or PICTURE_SIGNATURE.match(start) else kind


def _other_dicom_kind(file: BinaryIO | gzip.GzipFile) -> str:
    import pydicom

    try:
        wanted = ["NumberOfFrames", "SOPClassUID", "Modality"]
        tags = pydicom.dcmread(file, stop_before_pixels=True, specific_tags=wanted)
        frames = int(tags.get("NumberOfFrames") or 1)
        kind = tags.get("SOPClassUID") or tags.file_meta.MediaStorageSOPClassUID
    except Exception:  # damaged, which reading it will report
        return ""
    if frames > 1:
        return "DICOM volume"
    # OCT-Converter files a photograph under the class of the scan that it came with.
    is_scan = NOT_PHOTOGRAPHS.search(kind.name) and tags.get("Modality") != OPHTHALMIC_PHOTOGRAPHY
    if kind.type == "SOP Class" and ("Image Storage" not in kind.name or is_scan):
        return f"DICOM {kind.name.removesuffix(' Storage')}"
    return ""
