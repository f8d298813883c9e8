"""Small cohorts, and their tables."""

import csv
import pickle
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from PIL import Image

import retina_filters as rf
from retina_filters.cohort import engine, job
from retina_filters.cohort.subject import Subject
from retina_filters.cohort.task import RowTask
from retina_filters.files.write import write_image

RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)
QUICK = ("--method", "kmeans", "--vessels-only")


def table(folder="out"):
    with Path(folder, "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def column_of(name, folder="out"):
    return {file: row[name] for file, row in table(folder).items()}


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def eye(photo, index, side=320):
    """Different photographs whose BMP files have the same size."""
    small = cv2.resize(photo, (side, side), interpolation=cv2.INTER_AREA)
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), 37 * index, 1)
    return cv2.warpAffine(small, turn, (side, side))


def erase_rows(path, rows=150):
    mask = rf.read_mask(path)
    mask[:rows] = False
    write_image(Path(path), mask)
    return Path(path).read_bytes()


def picture(path):
    return np.array(Image.open(path).convert("RGB"))


def where(path, colour):
    return (picture(path) == colour).all(axis=2)


def paint(path, pixels, colour):
    """As an editor would. Gives the file's new bytes."""
    canvas = picture(path)
    canvas[pixels] = colour
    Image.fromarray(canvas).save(path, compress_level=1)
    return Path(path).read_bytes()


def work_in_this_process(monkeypatch):
    """Quicker than real workers. Gives a list of each (name, "row") and (name, "segmentation")."""

    def run(task):
        ran.extend([(task.entry["name"], "row")] if isinstance(task, RowTask) else [])
        return pickle.loads(pickle.dumps(task)).run()

    def recorded(subject, planes):
        ran.extend([] if ".mask.png" in planes else [(subject.entry["name"], "segmentation")])
        return examine(subject, planes)

    ran, examine = [], Subject._examine
    workers = SimpleNamespace(run=run, capacity=lambda: 1)
    monkeypatch.setattr(engine, "local_workers", lambda _: nullcontext(workers))
    monkeypatch.setattr(Subject, "_examine", recorded)
    return ran


def raise_version(monkeypatch):
    """As a new release would."""
    monkeypatch.setattr(job, "EXAMINE_VERSION", job.EXAMINE_VERSION + 1)
