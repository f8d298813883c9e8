"""The public data sets, in their publishers' layouts."""

import re
from collections.abc import Callable
from pathlib import Path

from retina_filters.datasets.matching import match, pictures_in, stem
from retina_filters.datasets.sample import Sample

STARE_NUMBERS = (
    *(1, 2, 3, 4, 5, 44, 77, 81, 82, 139),
    *(162, 163, 235, 236, 239, 240, 255, 291, 319, 324),
)
HRF_GROUPS = {"h": "healthy", "dr": "diabetic", "g": "glaucomatous"}
FIVES_GROUPS = {"A": "AMD", "D": "diabetic", "G": "glaucomatous", "N": "healthy"}


def _named(folder: Path, pattern: str) -> dict[str, tuple[Path, re.Match[str]]]:
    """The pictures whose names, without the suffix, fit the pattern."""
    files = pictures_in(folder)
    return {
        name: (path, fit)
        for name, path in files.items()
        if (fit := re.fullmatch(pattern, stem(name), re.IGNORECASE))
        and not (name.endswith(".gz") and name[:-3] in files)
    }


def _numbered(folder: Path, pattern: str) -> dict[str, Path]:
    return {fit[1].upper(): path for path, fit in _named(folder, pattern).values()}


def drive(root: Path) -> list[Sample]:
    samples = []
    for split, part in (("train", "training"), ("test", "test")):
        labels, seconds, fovs = (
            _numbered(root / part / folder, r"(\d\d)_.*")
            for folder in ("1st_manual", "2nd_manual", "mask")
        )
        note = "" if labels or split == "train" else ": newer DRIVE downloads have no test labels"
        for key, path in _numbered(root / part / "images", rf"(\d\d)_{part}").items():
            files = (labels.get(key), fovs.get(key), seconds.get(key))
            samples.append(Sample(path.name, path, *files, {"split": split}, note))
    return samples


def stare(root: Path) -> list[Sample]:
    images, labels, seconds, fovs = (
        _numbered(root / folder, r"im(\d{4})(?:\.ah|\.vk)?")
        for folder in ("stare-images", "labels-ah", "labels-vk", "fov")
    )
    # The field-of-view masks that circulate are numbered 1-20, in the photographs' order.
    by_rank = any(int(key) not in STARE_NUMBERS for key in fovs)
    samples = []
    for rank, number in enumerate(STARE_NUMBERS, start=1):
        key = f"{number:04}"
        if key in images or key in labels:
            image = images.get(key, root / "stare-images" / f"im{key}.ppm")
            fov = fovs.get(f"{rank:04}" if by_rank else key)
            columns = {"split": "train" if rank <= 10 else "test"}
            name = image.name.removesuffix(".gz")
            samples.append(Sample(name, image, labels.get(key), fov, seconds.get(key), columns))
    return samples


def hrf(root: Path) -> list[Sample]:
    images = _named(root / "images", r"(\d\d)_(h|dr|g)")
    labels, fovs = (match(images, pictures_in(root / folder)) for folder in ("manual1", "mask"))
    return [
        Sample(
            name,
            path,
            labels.get(name),
            fovs.get(name),
            columns={
                "split": "train" if int(fit[1]) <= 5 else "test",
                "group": HRF_GROUPS[fit[2].lower()],
            },
        )
        for name, (path, fit) in (images.items() if (root / "manual1").is_dir() else ())
    ]


def chase_db1(root: Path) -> list[Sample]:
    eye = r"Image_(\d\d[LR])"
    labels, seconds = (_numbered(root, f"{eye}_{observer}HO") for observer in ("1st", "2nd"))
    fovs = _numbered(root / "fov", eye)
    return [
        Sample(
            path.name,
            path,
            labels.get(key),
            fovs.get(key),
            seconds.get(key),
            {"split": "train" if int(key[:2]) <= 4 else "test", "patient": key[:2]},
        )
        for key, path in _numbered(root, eye).items()
    ]


def fives(root: Path) -> list[Sample]:
    samples = []
    for split in ("train", "test"):
        images = _named(root / split / "Original", r"\d+_([ADGN])")
        labels = match(images, pictures_in(root / split / "Ground truth"))
        for name, (path, fit) in images.items():
            columns = {"split": split, "group": FIVES_GROUPS[fit[1].upper()]}
            # The two splits use the same file names.
            samples.append(Sample(f"{split}/{name}", path, labels.get(name), columns=columns))
    return samples


STANDARD: dict[str, Callable[[Path], list[Sample]]] = {
    "DRIVE": drive,
    "STARE": stare,
    "HRF": hrf,
    "CHASE_DB1": chase_db1,
    "FIVES": fives,
}
