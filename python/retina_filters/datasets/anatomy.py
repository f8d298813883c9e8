"""Photographs with labels of their anatomy: the public sets, and manifests of your own.

A sample's `label` is its picture of arteries and veins, or its disc's mask. Points are in its
columns, under the names that results.csv has.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retina_filters.anatomy.arteries import ARTERY, VEIN, VesselClasses
from retina_filters.anatomy.class_picture import read_class_picture
from retina_filters.anatomy.disc import disc_circle
from retina_filters.anatomy.landmarks import Point
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.checks import check_float
from retina_filters.base.image_rule import MAX_SIDE, as_photograph
from retina_filters.datasets.custom import from_manifest
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import Sample
from retina_filters.files.manifest import MISSING_CELLS, ManifestRow, plain, read_manifest
from retina_filters.files.masks import read_mask, read_same_size
from retina_filters.files.read import read_image
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.photograph.fov import detect_fov

POINT_COLUMNS = ("disc_row", "disc_column", "disc_diameter_px", "fovea_row", "fovea_column")
LABEL_COLUMNS = {ARTERY_TASK: "av", LANDMARK_TASK: "disc"}
IDRID_VALIDATION_EVERY = 10


@dataclass(frozen=True, eq=False)
class LandmarkLabel:
    """None is not labelled, which says nothing of whether it is in view."""

    disc: Mask | None
    disc_center: Point | None
    disc_diameter_px: float | None
    fovea: Point | None


def find_anatomy_samples(task: str, source: str, data: Path | None) -> list[Sample]:
    """From a manifest, or from a set's name."""
    named = {plain(name): layout for name, layout in NAMED_SETS[task].items()}
    if Path(source).is_file():
        return _from_manifest(task, Path(source))
    if plain(source) not in named:
        raise ValueError(
            f"for {task}, give a manifest or one of {', '.join(NAMED_SETS[task])}; got {source}"
        )
    root = data or os.environ.get("RETINA_FILTERS_DATA")
    if not root:
        raise ValueError(f"to find {source}, give its parent as --data or RETINA_FILTERS_DATA")
    if samples := named[plain(source)](Path(root)):
        return samples
    raise ValueError(f"found no photographs of {source} in {root}")


def read_classes(sample: Sample) -> tuple[Array, VesselClasses, Mask]:
    """The photograph, its arteries and veins, and all its vessels."""
    if sample.label is None:
        raise ValueError(f"{sample.name} has no picture of its arteries and veins")
    img = read_image(sample.image)
    labels = read_same_size(read_class_picture, sample.label, as_photograph(img, sample.name).shape)
    classes = VesselClasses(labels == ARTERY, labels == VEIN)
    if not (classes.artery.any() and classes.vein.any()):
        raise ValueError(f"{sample.label} must have red arteries and blue veins")
    return img, classes, labels > 0


def read_landmarks(sample: Sample) -> tuple[Array, LandmarkLabel]:
    img = read_image(sample.image)
    shape = as_photograph(img, sample.name).shape
    disc_row, disc_column, diameter, fovea_row, fovea_column = (
        _number(sample, name) for name in POINT_COLUMNS
    )
    center = None if disc_row is None or disc_column is None else (disc_row, disc_column)
    fovea = None if fovea_row is None or fovea_column is None else (fovea_row, fovea_column)
    disc = read_same_size(read_mask, sample.label, shape) if sample.label else None
    if disc is not None and (circle := disc_circle(disc, detect_fov(img).mask)):
        center, diameter = center or (circle.row, circle.column), diameter or circle.diameter
    if center is None:
        raise ValueError(f"{sample.name} has neither a disc's mask nor its centre")
    return img, LandmarkLabel(disc, center, diameter, fovea)


def _number(sample: Sample, name: str) -> float | None:
    cell = sample.columns.get(name, "")
    try:
        return (
            None if cell in MISSING_CELLS else check_float(name, float(cell), -MAX_SIDE, MAX_SIDE)
        )
    except ValueError:
        raise ValueError(
            f"{sample.name}: {name} must be a number such as 512.5; got {cell!r}"
        ) from None


def _from_manifest(task: str, path: Path) -> list[Sample]:
    required = [LABEL_COLUMNS[task]] if task == ARTERY_TASK else []
    return from_manifest(path, LABEL_COLUMNS[task], required, POINT_COLUMNS)


def _hrf_photographs(data: Path) -> dict[str, Sample]:
    return {Path(sample.name).stem: sample for sample in find_samples("HRF", data)}


def _hrf_arteries(data: Path) -> list[Sample]:
    """The reverse of HRF's split for vessels."""
    photographs, samples = _hrf_photographs(data), []
    for folder, split in (("train-model-labelled", "train"), ("test", "test")):
        for label in pictures_in(data / "HRF-AV" / folder).values():
            one = photographs[label.stem]
            columns = {**one.columns, "split": "validation" if one.name.startswith("15") else split}
            samples.append(Sample(one.name, one.image, label, columns=columns))
    return samples


def _hrf_discs(data: Path) -> list[Sample]:
    photographs, samples = _hrf_photographs(data), []
    for row in read_manifest(data / "HRF-AV/discs.csv", "image").values():
        one = photographs[row.file]
        columns = {
            **one.columns,
            **_points(row, "disc"),
            "disc_diameter_px": row.cells["disc_diameter"],
        }
        samples.append(Sample(one.name, one.image, None, columns=columns))
    return samples


def _idrid_centres(data: Path) -> list[Sample]:
    samples = []
    for index, (image, row) in enumerate(
        read_manifest(data / "IDRiD/localization/centres.csv", "image").items()
    ):
        is_held_out = row.cells["split"] == "train" and index % IDRID_VALIDATION_EVERY == 0
        split = "validation" if is_held_out else row.cells["split"]
        columns = {"split": split, **_points(row, "disc"), **_points(row, "fovea")}
        samples.append(Sample(row.file, Path(image), None, columns=columns))
    return samples


def _idrid_discs(data: Path) -> list[Sample]:
    samples = []
    for split in ("train", "test"):
        folder = data / "IDRiD/segmentation" / split
        images = pictures_in(folder / "images")
        discs = match(images, pictures_in(folder / "disc"))
        samples += [
            Sample(name, path, discs.get(name), columns={"split": split})
            for name, path in images.items()
        ]
    return samples


def _points(row: ManifestRow, name: str) -> dict[str, str]:
    return {f"{name}_row": row.cells[f"{name}_y"], f"{name}_column": row.cells[f"{name}_x"]}


NAMED_SETS: dict[str, dict[str, Callable[[Path], list[Sample]]]] = {
    ARTERY_TASK: {"HRF-AV": _hrf_arteries},
    LANDMARK_TASK: {"IDRiD": _idrid_centres, "IDRiD-discs": _idrid_discs, "HRF": _hrf_discs},
}
LABEL_READERS: dict[str, Callable[[Sample], Sequence[Any]]] = {
    ARTERY_TASK: read_classes,
    LANDMARK_TASK: read_landmarks,
}
