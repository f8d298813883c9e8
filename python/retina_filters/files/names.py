"""Which files are pictures, and what our outputs are called."""

from collections.abc import Iterator
from pathlib import Path

ENHANCED = ".enhanced.png"
ERRORS = ".errors.png"
MASK = ".mask.png"
OVERLAY = ".overlay.jpg"
OUTPUT_SUFFIXES = (ENHANCED, ERRORS, MASK, OVERLAY)
SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".tif",
        ".tiff",
        ".ppm",
        ".pgm",
        ".pbm",
        ".pnm",
        ".gif",
        ".bmp",
        ".webp",
        ".jp2",
        ".j2k",
        ".avif",
        ".dcm",
        ".dicom",
    ]
)


def pictures_below(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Skips hidden files, such as macOS's `._*`, and follows links, except in circles.

    A folder that cannot be listed is an error, not a gap.
    """
    real = folder.resolve()
    if real in ancestors:
        return
    for path in sorted(folder.iterdir(), key=str):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from pictures_below(path, ancestors | {real})
        elif _has_picture_suffix(path) or (path.is_file() and _is_dicom(path)):
            yield path


def _is_dicom(path: Path) -> bool:
    """Archives often name these files by a number alone. DICOMDIR is only their index."""
    if path.suffix[1:].isalpha() or path.name.upper() == "DICOMDIR":
        return False
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def _has_picture_suffix(path: Path) -> bool:
    return "." + path.name.lower().removesuffix(".gz").rpartition(".")[2] in SUFFIXES
