"""The figures that the docs promise, on the public data sets."""

import cv2
import numpy as np
import pytest
from skimage.morphology import thin

import retina_filters as rf
from helpers.awkward import KINDS, iou
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets import k_fold
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.splits import in_split
from retina_filters.photograph.fingerprint import is_among

SETS = {"STARE": (20, 10), "CHASE_DB1": (28, 20), "HRF": (45, 30)}


def published(samples):
    if not all(sample.fov for sample in samples):
        pytest.skip("this copy of the data has no published field-of-view masks")
    return samples


@pytest.mark.parametrize("name", SETS)
def test_field_of_view(data, name):
    samples = published(find_samples(name, data))
    assert (len(samples), len(in_split(samples, "test"))) == SETS[name]
    by_log = []
    for sample in samples:
        img, truth = rf.read_image(sample.image), rf.read_mask(sample.fov)
        fov = rf.detect_fov(img)
        assert fov.status == "ok", sample.name
        assert iou(fov.mask, truth) >= 0.98, sample.name
        by_log.append(iou(rf.detect_fov(img, "log").mask, truth))
    assert np.median(by_log) > 0.99


@pytest.mark.parametrize("name", SETS)
def test_awkward_photographs(data, name):
    for sample in published(find_samples(name, data))[::9]:
        img, _, mask = sample.read()
        if name == "HRF":
            img, mask = cv2.resize(img, (1168, 779), interpolation=cv2.INTER_AREA), mask[::3, 1::3]
        for kind, make in KINDS.items():
            changed, truth = make(img, mask)
            assert iou(rf.detect_fov(changed).mask, truth) > 0.96, (sample.name, kind)


@pytest.mark.parametrize(
    ("name", "least"), [("STARE", 0.945), ("CHASE_DB1", 0.935), ("HRF", 0.935)]
)
def test_response_auc(data, name, least):
    cases = (sample.read() for sample in in_split(find_samples(name, data), "test"))
    pool = rf.Pool(
        rf.evaluate(rf.vessel_response(img), label, fov=fov) for img, label, fov in cases
    )
    assert pool.pooled.auc >= least


def distance_to(mask):
    return cv2.distanceTransform(np.uint8(~mask), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def centre_line_f1(mask, label, fov):
    """A point of either centre line counts if the other mask comes within 1/400 of the field."""
    reach = max(np.ptp(axis) + 1 for axis in np.nonzero(fov)) / 400
    ours, theirs = mask & fov, label & fov
    precision, recall = (
        np.mean(distance_to(other)[rf.skeletonize(one)] <= reach)
        for one, other in ((ours, theirs), (theirs, ours))
    )
    return 2 * precision * recall / (precision + recall)


@pytest.mark.parametrize(
    ("name", "least", "least_on_centre_lines"),
    [("STARE", 0.845, 0.93), ("CHASE_DB1", 0.82, 0.91), ("HRF", 0.81, 0.905)],
)
def test_shipped_model_f1(data, name, least, least_on_centre_lines):
    pool, on_centre_lines = rf.Pool(), []
    for sample in in_split(find_samples(name, data), "test"):
        img, label, fov = sample.read()
        mask = rf.segment(img).mask
        pool.add(rf.evaluate(mask, label, fov=fov))
        on_centre_lines.append(centre_line_f1(mask, label, fov))
    assert pool.pooled.f1 >= least
    assert np.mean(on_centre_lines) >= least_on_centre_lines


@pytest.mark.parametrize("name", [*SETS, "FIVES"])
def test_shipped_model_saw_only_the_open_training_images(data, name):
    seen = rf.load_model().training_images
    for sample in find_samples(name, data):
        is_open = name == "FIVES" or (name != "STARE" and sample.columns["split"] == "train")
        assert is_among(as_photograph(rf.read_image(sample.image)), seen) == is_open, sample.name


@pytest.mark.parametrize(("own_masks", "tolerance"), [(False, 0.001), (True, 0.002)])
def test_stares_second_observer(data, own_masks, tolerance):
    pool = rf.Pool()
    for sample in published(find_samples("STARE", data)):
        img, label, fov = sample.read()
        second = rf.read_mask(sample.second_label)
        pool.add(rf.evaluate(second, label, fov=rf.detect_fov(img) if own_masks else fov))
    mean, pooled = pool.mean, pool.pooled
    expected = pytest.approx((0.8952, 0.9385, 0.9349), abs=tolerance)
    assert (mean.sensitivity, mean.specificity, mean.accuracy) == expected

    estimate = rf.estimate_scores(
        pooled.sensitivity,
        pooled.specificity,
        vessel_pixels=pooled.true_positives + pooled.false_negatives,
        background_pixels=pooled.true_negatives + pooled.false_positives,
    )
    for score in ("precision", "f1", "g_mean", "mcc", "accuracy"):
        assert getattr(estimate, score) == pytest.approx(getattr(pooled, score))


@pytest.mark.parametrize(("name", "expected"), [("im0162.ppm", 0.649), ("im0163.ppm", 0.771)])
def test_published_cal(data, name, expected):
    (sample,) = (one for one in find_samples("STARE", data) if one.name == name)
    second, first = rf.read_mask(sample.second_label), rf.read_mask(sample.label)
    assert rf.cal(second, first).score == pytest.approx(expected, abs=0.001)
    assert np.array_equal(rf.skeletonize(first), thin(first))


def test_hrf_folds_are_the_papers(data):
    for fold in k_fold(find_samples("HRF", data)):
        groups = sorted(sample.columns["group"] for sample in fold.test)
        assert groups == sorted(["healthy", "diabetic", "glaucomatous"] * 3)


def test_the_second_papers_methods(data):
    cases = [sample.read() for sample in in_split(find_samples("STARE", data), "test")]
    pooled = [
        rf.Pool(
            rf.evaluate(rf.segment(img, method).mask, label, fov=fov) for img, label, fov in cases
        ).pooled
        for method in ("kmeans", "fcm", "svm", "kmeans-svm")
    ]
    assert all(one.accuracy >= 0.94 and one.f1 >= 0.72 for one in pooled)
    assert any(one.accuracy >= 0.95 and one.f1 >= 0.75 for one in pooled)


def test_the_colour_field_of_view(data):
    cases = (sample.read() for sample in published(find_samples("STARE", data)))
    assert np.mean([rf.detect_fov(img, "color").mask == fov for img, _, fov in cases]) >= 0.996


def test_measurements_hardly_depend_on_resolution(data):
    for sample in find_samples("HRF", data):
        _, label, fov = sample.read()
        small_label, small_fov = (
            cv2.resize(mask * np.float32(1), None, fx=0.501, fy=0.501, interpolation=cv2.INTER_AREA)
            > 0.5
            for mask in (label, fov)
        )
        full, small = rf.measure(label, fov=fov), rf.measure(small_label, fov=small_fov)
        assert small.density == pytest.approx(full.density, rel=0.03)
        assert small.fractal_dimension == pytest.approx(full.fractal_dimension, abs=0.02)


def test_no_standard_photograph_is_rejected_and_few_are_flagged(data):
    samples = [one for name in ("STARE", "CHASE_DB1", "HRF") for one in find_samples(name, data)]
    ratings = {one.name: rf.segment(rf.read_image(one.image)).quality for one in samples}
    assert [name for name, rating in ratings.items() if rating.reason] == []
    flagged = {name: rating.flags for name, rating in ratings.items() if rating.flags}
    assert len(flagged) <= 0.03 * len(samples), flagged
