import csv
from dataclasses import replace

import numpy as np
import pytest

import retina_filters as rf
from helpers.paths import STORED
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets import load_dataset
from retina_filters.files.write import write_image
from retina_filters.models.field_preparation import (
    ColourPreparation,
    ContrastPreparation,
    GreyPreparation,
)
from retina_filters.models.inference import logits, model_probabilities, sigmoid

pytest.importorskip("keras", reason="needs the train extra")

from retina_filters.training import fit, losses, networks, quantise
from retina_filters.training.architectures import for_training
from retina_filters.training.export import keras_weights, starting_weights
from retina_filters.training.patches import AugmentedPatches
from retina_filters.training.recipe import Recipe, fine_tuning
from retina_filters.training.run import train
from retina_filters.training.sources import TrainingData, load_source

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

TINY = Recipe(
    preparation=ContrastPreparation(diameter=256),
    widths=(8, 8),
    steps=150,
    batch=2,
    learning_rate=0.02,
)


@pytest.fixture(scope="module")
def own_set(tmp_path_factory, photo):
    """Three turns of one photograph, model-labelled by the shipped network."""
    root = tmp_path_factory.mktemp("own")
    label = rf.segment(photo).mask
    for turn in range(3):
        write_image(root / f"images/{turn}.png", np.rot90(photo, turn).copy())
        write_image(root / f"labels/{turn}.png", np.rot90(label, turn).copy())
    lines = [
        f"images/{turn}.png,labels/{turn}.png,{split}"
        for turn, split in enumerate(["train", "val", "test"])
    ]
    (root / "set.csv").write_text("\n".join(["image,label,split", *lines]))
    return root


def test_the_papers_network():
    network = networks.paper_network()
    assert network.count_params() == 471_010
    assert sum(type(layer).__name__ == "Conv2D" for layer in network.layers) == 11


def assert_agrees_with_keras(model, recipe, img):
    network = for_training(recipe)
    network.set_weights(keras_weights(model))
    inputs = model.preparation.prepare(as_photograph(img), rf.detect_fov(img).mask, 1).inputs
    expected = sigmoid(logits(network, inputs, model.stride))[..., 0]
    in_float = replace(model, quantised=None)
    np.testing.assert_allclose(model_probabilities(in_float, inputs, 1), expected, atol=1e-4)
    assert np.abs(model_probabilities(model, inputs, 1) - expected).mean() < 0.01


def test_a_tiny_model_learns_exports_and_segments(own_set, tmp_path, photo):
    first, second, _ = load_dataset(own_set)
    train([[first]], TINY, tmp_path, validation=[second])
    model = rf.load_model(tmp_path / "model.rfmodel")
    assert model.preparation == TINY.preparation
    assert list(model.training_images.values()) == ["0.png"]
    assert_agrees_with_keras(model, TINY, photo)

    img, label, fov = second.read()
    scores = rf.evaluate(
        rf.segment(img, model=model).probability, label, fov=fov, threshold=model.threshold
    )
    assert scores.auc > 0.9
    in_float = rf.segment(img, model=replace(model, quantised=None)).mask  # as validation runs it
    with (tmp_path / "history.csv").open() as file:
        assert float(next(csv.DictReader(file))["validation_f1"]) == pytest.approx(
            rf.evaluate(in_float, label, fov=fov).f1, abs=1e-6
        )
    assert (tmp_path / "curves.png").exists()


def test_the_shipped_graph_and_weights_agree(photo):
    model = rf.load_model()
    assert_agrees_with_keras(model, fine_tuning(model), photo[100:260, 60:260])


def test_a_colour_network_made_grey_gives_the_same_for_a_grey_picture(photo):
    parent = rf.load_model(STORED / "0.2.0/unet.rfmodel")
    grey, inside = as_photograph(photo[100:200, 60:200, 1]), np.ones((100, 140), bool)
    network = for_training(replace(fine_tuning(parent), preparation=GreyPreparation()))
    network.set_weights(starting_weights(parent, GreyPreparation()))
    np.testing.assert_allclose(
        sigmoid(logits(network, GreyPreparation().prepare(grey, inside, 1).inputs, parent.stride))[
            ..., 0
        ],
        model_probabilities(parent, parent.preparation.prepare(grey, inside, 1).inputs, 1),
        atol=1e-3,
    )


def test_a_network_can_lose_planes_but_not_gain_them():
    parent = rf.load_model(STORED / "0.2.0/unet.rfmodel")
    grey, contrast = (
        starting_weights(parent, kind())[0] for kind in (GreyPreparation, ContrastPreparation)
    )
    assert np.array_equal(contrast, grey[:, :, 1:])
    with pytest.raises(ValueError, match=r"cannot change from .* to colour"):
        starting_weights(rf.load_model(), ColourPreparation())


def test_a_batch_holds_turned_copies_and_the_loss_compares_them(own_set):
    inputs, target = AugmentedPatches(TrainingData([load_dataset(own_set)]), TINY)(0)
    originals, copies = np.split(inputs[..., 0], 2)
    turned = np.rot90(originals, axes=(1, 2))
    assert not np.array_equal(turned, copies)
    assert np.corrcoef(turned.ravel(), copies.ravel())[0, 1] > 0.7

    def disagreement(odds):
        return float(losses.vessel_loss(target, odds) - losses.cross_entropy_and_dice(target, odds))

    agreeing = 8 * target[..., :1] - 4
    assert disagreement(agreeing) == pytest.approx(0, abs=1e-6)
    assert disagreement(np.concatenate([agreeing[:2], -agreeing[2:]])) > 1


def test_rounding_weights_keeps_the_sums_of_inputs_that_go_together():
    random = np.random.default_rng(0)
    inputs = 30 * random.standard_normal((4000, 4)) @ random.standard_normal((4, 36))
    kernel = random.uniform(-50, 50, (8, 3, 3, 4))
    rounded = quantise._rounded(kernel, np.cov(inputs, rowvar=False))
    assert np.array_equal(rounded, np.rint(rounded))
    ours, plain = (
        (inputs @ (one - kernel).reshape(8, -1).T).std() for one in (rounded, np.rint(kernel))
    )
    assert ours < 0.5 * plain


def test_a_teacher_labels_what_has_no_label(own_set):
    labelled = load_dataset(own_set)[1]
    given, taught = (
        load_source(sample, ContrastPreparation(), rf.load_model(), adaptive=True)
        for sample in (labelled, replace(labelled, label=None))
    )
    assert np.array_equal(given.rgb, taught.rgb)
    assert rf.evaluate(taught.label > 127, given.label > 127, fov=None).f1 > 0.85


def test_an_angiogram_is_learnt_with_dark_vessels(own_set, tmp_path, photo):
    write_image(tmp_path / "bright.png", (255 - photo[..., 1]) * rf.detect_fov(photo).mask)
    sample = replace(load_dataset(own_set)[0], image=tmp_path / "bright.png")
    green, label, inside = load_source(sample, ContrastPreparation(), None, adaptive=True)[:3]
    assert green[label > 127].mean() < green[(label < 127) & (inside == 255)].mean()


def test_a_version_1_network_can_be_fine_tuned(own_set, tmp_path, photo):
    parent = rf.load_model(STORED / "0.1.0/unet.rfmodel")
    recipe = replace(fine_tuning(parent), steps=2)
    tuned = train([load_dataset(own_set)], recipe, tmp_path, parent=parent)
    before, after = (rf.segment(photo, model=one).mask for one in (parent, tuned))
    assert rf.evaluate(after, before, fov=None).f1 > 0.85


def test_an_interrupted_run_resumes_to_the_same_weights(own_set, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 6)
    sets, recipe = TrainingData([load_dataset(own_set)]), replace(TINY, steps=12)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit.fit(sets, recipe, tmp_path / "resumed", report=interrupt)
    reports = []
    resumed = fit.fit(sets, recipe, tmp_path / "resumed", report=reports.append)
    clean = fit.fit(sets, recipe, tmp_path / "clean", report=reports.append)
    assert [row["step"] for row in reports] == [12, 6, 12]
    assert reports[0]["loss"] == pytest.approx(reports[2]["loss"], rel=1e-4)
    for ours, theirs in zip(resumed, clean, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
    with pytest.raises(ValueError, match="other data or settings"):
        fit.fit(sets, replace(recipe, seed=1), tmp_path / "clean")
    np.savez(tmp_path / "clean/checkpoint.npz", record="{}")
    with pytest.raises(ValueError, match="format version 1"):
        fit.fit(sets, recipe, tmp_path / "clean")


def test_fine_tuning_averages_its_last_checkpoints_across_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 10)
    recipe = replace(TINY, steps=95, fixed_statistics=True)
    network = for_training(recipe)
    for step in (*range(10, 95, 10), 95):
        checkpoint = fit.Checkpoint(tmp_path, network, recipe, "")
        checkpoint.restore()
        network.set_weights([np.full_like(one, step) for one in network.get_weights()])
        checkpoint.update_result(step)
        checkpoint.save([{"step": step}])
    np.testing.assert_allclose(checkpoint.result[0], np.mean([60, 70, 80, 90, 95]))


def test_fine_tuning_remembers_what_was_seen(cli, own_set, tmp_path):
    arguments = ("--fine-tune", "shipped", "--steps", 2, "--bfloat16", "-o", tmp_path)
    assert cli("train", own_set / "set.csv", *arguments).exit_code == 0
    model = tmp_path / "model.rfmodel"
    assert set(rf.load_model(model).training_images) > set(rf.load_model().training_images)
    result = cli("evaluate", own_set, "--model", model, "-o", tmp_path / "scores")
    assert "Left out 1 that the model was trained on: 0.png" in result.stdout
    with (tmp_path / "scores/summary.csv").open() as file:
        pooled = next(csv.DictReader(file))
    assert pooled["images"] == "2"
    assert float(pooled["f1"]) > 0.8


@pytest.mark.parametrize(("arm", "source"), [([], "enhanced"), (["--clahe-only"], "clahe")])
def test_a_paper_protocol_runs(cli, own_set, tmp_path, arm, source):
    result = cli(
        "train", own_set, "--paper", "stare", "--fold", 2, "--steps", 1, *arm, "-o", tmp_path
    )
    assert result.exit_code == 0
    model = rf.load_model(tmp_path / "fold-2/model.rfmodel")
    assert (model.preparation.source, model.threshold) == (source, "otsu")
    assert sorted(model.training_images.values()) == ["0.png", "2.png"]
    assert "\n1.png," in (tmp_path / "scores.csv").read_text()


@pytest.mark.parametrize(
    "extra",
    [
        ["--fold", 1],
        ["--paper", "drive"],
        ["--fine-tune", "missing"],
        ["--unlabelled", "."],
        ["--preparation", "paper"],
        ["--learning-rate", 0],
    ],
)
def test_bad_usage(cli, own_set, tmp_path, extra):
    assert cli("train", own_set, *extra, "-o", tmp_path).exit_code == 2
