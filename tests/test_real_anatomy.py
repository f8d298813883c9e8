"""The figures that the docs promise of the anatomy, and of two photographs of one eye."""

import csv
import math
from collections import defaultdict

import numpy as np
import pytest

import retina_filters as rf
from retina_filters.anatomy import landmarks
from retina_filters.datasets.anatomy import find_anatomy_samples, read_landmarks
from retina_filters.datasets.splits import in_split
from retina_filters.scoring.agreement import agreement


def needs(data, *folders):
    if missing := [name for name in folders if not (data / name).is_dir()]:
        pytest.skip(f"RETINA_FILTERS_DATA has no {missing[0]}")


@pytest.fixture
def scores(cli, data, tmp_path):
    """Each photograph's scores on a set's test split, by column."""

    def evaluate(name, task, folder):
        needs(data, folder)
        result = cli("evaluate", name, "--task", task, "--data", data, "-o", tmp_path)
        assert result.exit_code == 0, result.output
        with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        return {
            column: np.array([float(row[column] or "nan") for row in rows])
            for column in rows[0].keys() - {"file"}
        }

    return evaluate


def test_arteries_and_veins_of_hrf(scores):
    found = scores("HRF-AV", "arteries", "HRF-AV")
    assert len(found["accuracy"]) == 15
    assert found["accuracy"].mean() >= 0.975
    assert found["classed"].mean() >= 0.80


def test_landmarks_of_idrid(scores):
    found = scores("IDRiD", "landmarks", "IDRiD")
    assert found["disc_found"].sum() == len(found["disc_found"]) == 103
    assert found["disc_error_px"].mean() <= 6.2
    assert found["fovea_found"].sum() >= 101
    assert np.nanmean(found["fovea_error_px"]) <= 10.6
    assert found["side_right"].all()


def test_disc_outlines_of_idrid(scores):
    found = scores("IDRiD-discs", "landmarks", "IDRiD")
    assert len(found["disc_dice"]) == 27
    assert found["disc_dice"].mean() >= 0.958
    assert found["disc_error_px"].mean() <= 2.4


def test_discs_of_hrf(scores):
    found = scores("HRF", "landmarks", "HRF-AV")
    assert len(found["disc_error_px"]) == 30
    assert found["disc_error_px"].mean() <= 12.4
    assert found["disc_diameter_error"].mean() <= 0.054


def test_wide_fields_have_a_small_disc_and_a_fovea_at_its_usual_distance(data):
    needs(data, "WIDE")
    paths, distances = sorted((data / "WIDE").glob("*.jpg")), []
    for path in paths:
        found = rf.locate(path)
        assert 55 < found.disc_diameter_px < 85, path.name
        is_right = ("_OD_" in path.name) != path.name.startswith("2052")  # its names are swapped
        assert found.side == ("right" if is_right else "left"), path.name
        if found.fovea:
            distances.append(math.dist(found.fovea, found.disc_center) / found.disc_diameter_px)
    assert len(paths) == 20
    assert sum(2 <= distance <= 3.4 for distance in distances) >= 17


def test_the_closer_look_adds_no_disc_to_a_macula(data, monkeypatch):
    needs(data, "IDRiD")
    maculas = []
    for sample in in_split(find_anatomy_samples("landmarks", "IDRiD", data), "train")[:150]:
        img, label = read_landmarks(sample)
        top, left = (max(0, round(at) - 150) for at in label.fovea)
        maculas.append(img[top : top + 300, left : left + 300])
    has_no_disc = [rf.locate(img).disc is None for img in maculas]
    monkeypatch.setattr(landmarks, "may_be_wide", lambda *_: False)
    assert has_no_disc == [rf.locate(img).disc is None for img in maculas]


@pytest.fixture(scope="module")
def repeats(data, tmp_path_factory):
    """The rows of REPEATS, whose names are a patient, an eye and a number."""
    needs(data, "REPEATS")
    return rf.run_cohort(data / "REPEATS", tmp_path_factory.mktemp("repeats"), overlays=False).rows


def test_every_repeat_is_measured_and_has_its_side(repeats):
    assert [row["status"] for row in repeats] == ["ok"] * 78
    sides = ["right" if "_OD_" in row["file"] else "left" for row in repeats]
    assert [row["side"] for row in repeats] == sides


@pytest.mark.parametrize(
    ("trait", "power_of_length", "least_pairs", "least_icc"),
    [
        ("calibre_px", 1, 31, 0.94),
        ("tortuosity", 0, 31, 0.96),
        ("curvature_per_px", -1, 31, 0.95),
        ("density", 0, 31, 0.86),
        ("fractal_dimension", 0, 31, 0.94),
        ("crae_px", 1, 23, 0.90),
        ("crve_px", 1, 23, 0.91),
        ("avr", 0, 23, 0.93),
    ],
)
def test_two_unflagged_photographs_of_one_eye_agree(
    repeats, trait, power_of_length, least_pairs, least_icc
):
    eyes = defaultdict(list)
    for row in repeats:
        if not row["flags"] and np.isfinite(row[trait] or np.nan):
            value = row[trait] / row["fov_diameter_px"] ** power_of_length
            eyes[row["file"].rpartition("_")[0]].append(value)
    pairs = np.array([pair for pair in eyes.values() if len(pair) == 2])
    assert len(pairs) >= least_pairs
    assert agreement(pairs).icc >= least_icc
