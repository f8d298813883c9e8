import csv

import cv2
import numpy as np
import pytest
from PIL import Image

from helpers.vessels import bar, photograph
from retina_filters.files.write import write_image

ANGLES = {"a": 0.3, "b": 1.0, "c": 2.0}
LABELS = {name: bar(angle, 8 + 2 * angle)[60:360] for name, angle in ANGLES.items()}


def rows(path):
    with open(path, newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


@pytest.fixture
def evaluate(cli, tmp_path, monkeypatch):
    """Scores the folder `tool`, which starts as a copy of the labels."""
    monkeypatch.chdir(tmp_path)
    for name, angle in ANGLES.items():
        write_image(tmp_path / f"eyes/{name}.png", photograph(angle, 8 + 2 * angle)[60:360])
        write_image(tmp_path / f"drawn/{name}.png", LABELS[name])
        write_image(tmp_path / f"tool/{name}_vessels.png", LABELS[name])

    def run(*options, data=("--images", "eyes", "--labels", "drawn")):
        return cli("evaluate", *data, "--predictions", "tool", "-o", "out", *options)

    return run


def test_scores_groups_and_pictures(evaluate, tmp_path):
    write_image(tmp_path / "tool/b_vessels.png", LABELS["b"] & (np.arange(300) < 150)[:, None])
    lines = ["image,label,site", "eyes/a.png,drawn/a.png,=1+1", "eyes/b.png,drawn/b.png,x"]
    (tmp_path / "set.csv").write_text("\n".join(lines))
    result = evaluate("--group-by", "Site", data=["set.csv"])
    first, second = rows("out/scores.csv")
    assert (first["file"], first["group"], first["sensitivity"]) == ("a.png", "'=1+1", "1")
    assert float(second["sensitivity"]) == pytest.approx(0.5, abs=0.01)
    pooled, mean, *groups = rows("out/summary.csv")
    assert [row["group"] for row in groups[::2]] == ["site==1+1", "site=x"]
    assert float(mean["f1"]) == pytest.approx((1 + float(second["f1"])) / 2)
    hits, misses = (int(first[name]) + int(second[name]) for name in ("tp", "fn"))
    assert float(pooled["f1"]) == pytest.approx(2 * hits / (2 * hits + misses))
    assert (pooled["f1_low"], pooled["f1_high"], groups[0]["f1_low"]) == (second["f1"], "1", "")
    assert f"{float(pooled['f1']):.4f}" in result.stdout
    assert min(Image.open(f"out/{name}.png").width for name in ("roc", "bland-altman")) > 500
    errors = np.asarray(Image.open("out/errors/b.png.errors.png"))[LABELS["b"]]
    assert errors[[0, -1]].tolist() == [[255, 255, 255], [86, 180, 233]]


def test_traits_are_compared_on_the_photograph(evaluate, tmp_path):
    for name, angle in ANGLES.items():
        write_image(tmp_path / f"tool/{name}_vessels.png", bar(angle, 12 + 3 * angle)[60:360])
    assert "calibre_px" in evaluate().stdout
    traits = {row["trait"]: row for row in rows("out/agreement.csv")}
    density, calibre = traits["density"], traits["calibre_px"]
    assert float(density["bias"]) == pytest.approx(0.5 * float(density["label_mean"]), rel=0.03)
    assert float(density["icc"]) < 0.5 < 0.99 < float(calibre["icc"])


def test_arrays_and_other_sizes(evaluate, tmp_path):
    for name in "ab":
        (tmp_path / f"tool/{name}_vessels.png").unlink()
    half = cv2.resize(LABELS["a"] * 0.9, (210, 150), interpolation=cv2.INTER_AREA)
    np.save("tool/a.npy", half[None, None].astype(np.float16))
    np.save("tool/b.npy", LABELS["b"].astype(np.int64))
    squashed = cv2.resize(LABELS["c"] * 1.0, (256, 256), interpolation=cv2.INTER_AREA) > 0.5
    write_image(tmp_path / "tool/c_vessels.png", squashed)
    assert "Resized 2" in evaluate().stdout
    found = rows("out/scores.csv")
    assert min(float(row["f1"]) for row in found) > 0.95
    assert [float(row["auc"]) > 0.99 for row in found] == [True, False, False]


def test_a_missing_prediction_is_counted(evaluate, tmp_path):
    (tmp_path / "tool/b_vessels.png").unlink()
    result = evaluate()
    assert (result.exit_code, "not scored: b.png" in result.stdout) == (0, True)
    summary = rows("out/summary.csv")[0]
    assert (summary["images"], summary["missing"], summary["f1"]) == ("2", "1", "1")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (LABELS["a"][:150], "cropped"),
        (np.zeros((2, 300, 420)), "shape"),
        (LABELS["a"] * 9.0 - 4, "no probability"),
        (np.array([{}, {}]), "cannot read"),
    ],
)
def test_it_checks_before_it_writes(evaluate, tmp_path, array, message):
    (tmp_path / "tool/a_vessels.png").unlink()
    np.save("tool/a.npy", array)
    result = evaluate()
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("data", [(), ("--images", "eyes"), ("HRF", "--labels", "drawn")])
def test_the_data_is_given_one_way(evaluate, data):
    assert "--images and --labels" in evaluate(data=data).stderr
