"""Fine-tuning and scoring the anatomy's networks, on the model-labelled sample photograph."""

import csv

import pytest

import retina_filters as rf
from retina_filters.files.write import write_image
from retina_filters.models.loading import model_path
from retina_filters.models.network import TASK_OUTPUTS

pytest.importorskip("keras", reason="needs the train extra")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


@pytest.fixture(scope="module")
def manifest(tmp_path_factory, photo):
    root = tmp_path_factory.mktemp("anatomy")
    for name, picture in (("train", photo), ("test", photo[:, ::-1]), ("more/1", photo[::-1])):
        write_image(root / f"{name}.png", picture.copy())
    rows = rf.run_cohort([root / "train.png", root / "test.png"], root / "labels", threads=1).rows
    lines = ["image,av,disc,fovea_row,fovea_column,split"]
    for row in rows:
        name = row["file"]
        lines.append(
            f"{name},labels/{name}.av.png,labels/{name}.disc.png,{row['fovea_row']},{row['fovea_column']},{name[:-4]}"
        )
    (root / "set.csv").write_text("\n".join(lines))
    return root / "set.csv"


@pytest.mark.parametrize(("task", "score"), [("landmarks", "disc_dice"), ("arteries", "accuracy")])
def test_fine_tuning_and_scoring(cli, manifest, tmp_path, task, score):
    options = (
        "--task",
        task,
        "--fine-tune",
        "shipped",
        "--steps",
        3,
        "--unlabelled",
        manifest.parent / "more",
    )
    result = cli("train", manifest, *options, "--validation", f"{manifest}:test", "-o", tmp_path)
    assert (result.exit_code, f"validation_{score}" in result.stdout) == (0, True), result.output
    model, shipped = (
        rf.load_model(tmp_path / "model.rfmodel"),
        rf.load_model(model_path(None, task)),
    )
    assert (model.task, model.weights != shipped.weights) == (task, True)
    assert model.quantised

    result = cli(
        "evaluate",
        manifest,
        "--task",
        task,
        "--model",
        tmp_path / "model.rfmodel",
        "--split",
        "all",
        "-o",
        tmp_path,
    )
    assert "Left out 1 that the model was trained on: train.png" in result.stdout
    with (tmp_path / "summary.csv").open() as file:
        means = {row["score"]: float(row["mean"]) for row in csv.DictReader(file)}
    assert means[score] > 0.9


def test_an_8_bit_form_that_spoils_the_fovea_alone_is_left_out(
    cli, manifest, tmp_path, monkeypatch
):
    from retina_filters.training import export, quantise

    def with_a_faint_fovea(network, *arguments):
        *others, bias = network.get_weights()
        bias.reshape(-1, 4)[:, TASK_OUTPUTS["landmarks"].index("fovea")] -= 2
        network.set_weights([*others, bias])
        return quantise.quantise(network, *arguments)

    monkeypatch.setattr(export, "quantise", with_a_faint_fovea)
    options = ("--task", "landmarks", "--fine-tune", "shipped", "--steps", 1)
    assert cli("train", manifest, *options, "-o", tmp_path).exit_code == 0
    assert not rf.load_model(tmp_path / "model.rfmodel").quantised


@pytest.mark.parametrize("extra", [["--task", "cup"], ["--task", "arteries", "--method", "svm"]])
def test_bad_usage(cli, manifest, tmp_path, extra):
    for command in ("train", "evaluate"):
        assert cli(command, manifest, *extra, "-o", tmp_path).exit_code == 2
