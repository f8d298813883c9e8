"""A user's own photographs and labels."""

import os
from pathlib import Path

from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import Sample
from retina_filters.files.tables import path_in, read_table, rows_by_file

SPLITS = {"training": "train", "testing": "test", "val": "validation", "valid": "validation"}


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


def from_manifest(path: Path) -> list[Sample]:
    """A CSV file with `image` and `label` columns. Paths are relative to its folder."""
    rows = read_table(path, ["image", "label"])
    lines = rows_by_file(path, rows, "image")
    root = os.path.commonpath([image.parent for image in lines])
    samples = []
    for image, line in lines.items():
        row = {name.lower(): cell for name, cell in rows[line].items() if name != "image"}
        if "split" in row:
            row["split"] = SPLITS.get(row["split"].lower(), row["split"].lower())
        label, fov = (
            path_in(path, cell) if cell else None for cell in (row.pop("label"), row.pop("fov", ""))
        )
        samples.append(Sample(image.relative_to(root).as_posix(), image, label, fov, columns=row))
    return samples
