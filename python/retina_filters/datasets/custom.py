"""A user's own photographs and labels."""

import os
from pathlib import Path

from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import DatasetError, Sample
from retina_filters.files.tables import read_table

SPLITS = {"training": "train", "testing": "test", "val": "validation", "valid": "validation"}


def from_folders(root: Path) -> list[Sample]:
    """`images/` and `labels/`, and `fov/` if there is one."""
    images = pictures_in(root / "images")
    labels, fovs = (match(images, pictures_in(root / folder)) for folder in ("labels", "fov"))
    return [Sample(name, path, labels.get(name), fovs.get(name)) for name, path in images.items()]


def from_manifest(path: Path) -> list[Sample]:
    """A CSV file with `image` and `label` columns. Paths are relative to its folder."""

    def file(cell: str) -> Path | None:
        # Manifests written on Windows are often used elsewhere.
        written = path.parent / cell.replace("\\", "/")
        return Path(os.path.abspath(written)) if cell else None  # noqa: PTH100

    rows = read_table(path, ["image", "label"])
    lines: dict[Path, int] = {}
    faults = []
    for line, row in rows.items():
        if (image := file(row.pop("image"))) is None:
            faults.append(f"{path}, line {line}: the image cell is empty")
        elif lines.setdefault(image, line) != line:
            faults.append(f"{path}, line {line}: {image.name} is also on line {lines[image]}")
    if faults:
        raise DatasetError(faults)

    root = os.path.commonpath([image.parent for image in lines] or [path.parent])
    samples = []
    for image, line in lines.items():
        row = rows[line]
        if "split" in row:
            row["split"] = SPLITS.get(row["split"].lower(), row["split"].lower())
        label, fov = file(row.pop("label")), file(row.pop("fov", ""))
        samples.append(Sample(image.relative_to(root).as_posix(), image, label, fov, columns=row))
    return samples
