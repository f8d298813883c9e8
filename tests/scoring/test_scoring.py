import math
import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from skimage.filters import threshold_otsu
from sklearn import metrics

import retina_filters as rf
from helpers.strategies import generators, masks, shapes
from reference.cal import cal

MAPS = {
    "probability": lambda logits: (1 / (1 + np.exp(-logits))).astype(np.float32),
    "saturated": lambda logits: (1 / (1 + np.exp(-10 * logits))).astype(np.float32),
    "tied": lambda logits: (1 / (1 + np.exp(-logits))).round(1),
    "signed": lambda logits: logits / 30,
}


def case(random, kind="probability", shape=(40, 50)):
    truth = random.random(shape) < 0.15
    return MAPS[kind](random.normal(size=shape) + 2 * truth - 1), truth, random.random(shape) < 0.8


@given(generators, st.sampled_from(list(MAPS)))
def test_agrees_with_scikit_learn(random, kind):
    values, truth, fov = case(random, kind)
    scores = rf.evaluate(values, truth, fov=fov)
    label, found = truth[fov], values[fov] > 0.5
    assume(found.any())
    recall, specificity = metrics.recall_score(label, found), metrics.recall_score(~label, ~found)
    assert astuple(scores)[:9] == pytest.approx(
        (
            recall,
            specificity,
            metrics.precision_score(label, found),
            metrics.f1_score(label, found),
            math.sqrt(recall * specificity),
            metrics.matthews_corrcoef(label, found),
            metrics.accuracy_score(label, found),
            metrics.roc_auc_score(label, values[fov]),
            metrics.average_precision_score(label, values[fov]),
        )
    )


@given(st.data(), shapes(), st.sampled_from([1, 255]))
def test_counts_match_reference(source, shape, true_byte):
    found, truth, fov = (source.draw(masks(shape)) for _ in range(3))
    scores = rf.evaluate((found * np.uint8(true_byte)).view(bool), truth, fov=fov)
    counts = np.bincount((2 * ~found + ~truth)[fov], minlength=4)
    assert astuple(scores)[9:13] == tuple(counts)


@pytest.mark.parametrize("kind", MAPS)
def test_pooling_agrees_with_scoring_all_pixels(kind):
    random = np.random.default_rng(0)
    cases = [case(random, kind, (60, width)) for width in (20, 50, 200)]
    each = [rf.evaluate(values, truth, fov=fov, threshold=0.02) for values, truth, fov in cases]
    values, truth, fov = map(np.hstack, zip(*cases, strict=True))
    whole, pool = rf.evaluate(values, truth, fov=fov, threshold=0.02), rf.Pool(each)
    assert astuple(pool.pooled)[:-1] == pytest.approx(astuple(whole)[:-1], abs=1e-4)
    assert pool.mean.f1 == pytest.approx(np.mean([one.f1 for one in each]))
    curves = pool.pooled.curves
    assert np.trapezoid(curves.sensitivity, curves.false_positive_rate) == pytest.approx(
        whole.auc, abs=1e-4
    )
    middle = len(curves.thresholds) // 2
    assert curves.precision[middle] == pytest.approx(
        truth[fov & (values >= curves.thresholds[middle])].mean()
    )


def test_pooling_takes_constant_memory():
    values, truth, fov = case(np.random.default_rng(0))

    def peak(count):
        tracemalloc.start()
        rf.Pool(rf.evaluate(values, truth, fov=fov) for _ in range(count))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(4) * 1.1 > peak(40)


def test_a_mask_among_maps_leaves_no_pooled_auc():
    values, truth, fov = case(np.random.default_rng(0))
    pool = rf.Pool(rf.evaluate(one, truth, fov=fov) for one in (values, values > 0.5, values))
    assert math.isnan(pool.pooled.auc)
    assert pool.mean.auc == rf.evaluate(values, truth, fov=fov).auc


def test_otsu_sees_only_the_field_of_view():
    values, truth, fov = case(np.random.default_rng(0))
    scores = rf.evaluate(np.where(fov, values, 0), truth, fov=fov, threshold="otsu")
    assert scores.threshold == pytest.approx(threshold_otsu(values[fov]), abs=1e-6)


def test_undefined_scores_are_nan():
    nothing = np.zeros((4, 4), bool)
    scores = rf.evaluate(nothing * 0.0, nothing, fov=None)
    assert (scores.specificity, scores.accuracy) == (1, 1)
    for name in ("sensitivity", "precision", "f1", "g_mean", "mcc", "auc", "average_precision"):
        assert math.isnan(getattr(scores, name))
    assert rf.evaluate(nothing, np.eye(4), fov=None).f1 == 0
    assert np.isnan(astuple(rf.cal(nothing, nothing))).all()
    assert math.isnan(rf.Pool().mean.f1)


def test_integer_masks_and_maps():
    values, truth, fov = case(np.random.default_rng(0))
    expected = rf.evaluate(values > 0.5, truth, fov=fov).f1
    forms = [(values > 0.5) * np.uint8(top) for top in (1, 255)]
    for form in (*forms, np.rint(values * 255).astype(np.uint8)):
        assert rf.evaluate(form, truth * np.uint8(255), fov=fov * 1).f1 == expected


def test_refusals():
    values, truth, fov = case(np.random.default_rng(0))
    with pytest.raises(TypeError, match="fov"):
        rf.evaluate(values, truth)
    for arguments, message in [
        ((values * 255, truth), "no probability"),
        ((values * np.nan, truth), "finite"),
        (((values * 3).astype(np.uint8), truth), "prediction must be a mask"),
        ((values.T, truth), "prediction must have shape"),
        ((truth, values), "truth must be a mask"),
    ]:
        with pytest.raises(ValueError, match=message):
            rf.evaluate(*arguments, fov=fov)


@given(st.data(), shapes())
def test_cal_matches_reference(source, shape):
    found, truth, fov = (source.draw(masks(shape)) for _ in range(3))
    connectivity, area, length, cl_dice = cal(found & fov, truth & fov)
    expected = (connectivity, area, length, connectivity * area * length, cl_dice)
    np.testing.assert_allclose(astuple(rf.cal(found, truth, fov=fov)), expected)


def test_robustness_tells_the_kinds_of_vessel_apart():
    truth, img = np.zeros((200, 200), bool), np.full((200, 200), 150, np.uint8)
    truth[30:32] = truth[80:89] = truth[140:149] = True
    img[truth] = 100
    img[143:146] = 120
    found = truth.copy()
    found[30:32, :150] = found[140:149, :100] = False
    scores = rf.robustness(img, found, truth, fov=np.ones_like(truth))
    assert (scores.thin_pixels, scores.thick_pixels) == (400, 3600)
    assert (scores.thin_sensitivity, scores.thick_sensitivity) == (0.25, 0.75)
    assert scores.reflex_pixels == pytest.approx(1800, rel=0.02)
    assert scores.reflex_sensitivity == pytest.approx(0.5, abs=0.01)
