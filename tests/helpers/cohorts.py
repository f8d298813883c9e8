"""Small cohorts, and their tables."""

import csv
import pickle
from contextlib import nullcontext
from pathlib import Path

import cv2

import retina_filters as rf
from retina_filters.cohort import engine, stages
from retina_filters.cohort.stages import next_stage
from retina_filters.cohort.task import Workers
from retina_filters.files.write import write_image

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


def work_in_this_process(monkeypatch):
    """Quicker than real workers. Gives the list of the (name, stage) that are run."""

    def run(task):
        return pickle.loads(pickle.dumps(task)).run()

    def recorded(job, entry):
        stage = next_stage(job, entry)
        ran.extend([(entry["name"], stage.name)] if stage else [])
        return stage

    ran = []
    monkeypatch.setattr(engine, "local_workers", lambda _: nullcontext(Workers(run, 1)))
    monkeypatch.setattr(stages, "next_stage", recorded)
    return ran


def raise_version(monkeypatch, name):
    """As a new release would."""
    raised = [
        one._replace(version=one.version + (one.name == name)) for one in stages.VESSEL_STAGES
    ]
    monkeypatch.setattr(stages, "VESSEL_STAGES", raised)
