"""A user's own photographs and labels."""

import os
from collections.abc import Sequence
from pathlib import Path

from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import Sample
from retina_filters.files.manifest import ManifestRow, read_manifest

SPLITS = {
    "": "",
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def from_folders(root: Path) -> list[Sample]:
    """`images/` and `labels/`, and `fov/` if there is one."""
    return from_named_folders(root / "images", root / "labels", root / "fov")


def from_named_folders(
    image_folder: Path, label_folder: Path, fov_folder: Path | None
) -> list[Sample]:
    images = pictures_in(image_folder)
    labels = match(images, pictures_in(label_folder))
    fovs = match(images, pictures_in(fov_folder)) if fov_folder else {}
    return [Sample(name, path, labels.get(name), fovs.get(name)) for name, path in images.items()]


def from_manifest(
    path: Path,
    label: str = "label",
    required: Sequence[str] = ("label",),
    optional: Sequence[str] = (),
) -> list[Sample]:
    """A table with a column of photographs and one of labels."""
    rows = read_manifest(path, "image", required, [label, "fov", "split", *optional])
    root = os.path.commonpath([Path(image).parent for image in rows])
    return [_sample(row, Path(image), root, label) for image, row in rows.items()]


def _sample(row: ManifestRow, image: Path, root: str, label_column: str) -> Sample:
    label, fov = (
        Path(row.resolve(cell)) if cell else None for cell in map(row.take, (label_column, "fov"))
    )
    columns = {name.lower(): cell for name, cell in row.cells.items()}
    if row.patient or "patient" in columns:
        columns["patient"] = row.patient
    if "split" in columns:
        split = row.take("split")
        if split.lower() not in SPLITS:
            raise ValueError(
                f"{row.place}: split must be train, validation, test or empty; got {split!r}"
            )
        columns["split"] = SPLITS[split.lower()]
    return Sample(image.relative_to(root).as_posix(), image, label, fov, columns=columns)
