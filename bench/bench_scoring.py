"""Skeletons and scores on an HRF label."""

import os

import pytest
import skimage.morphology

import retina_filters as rf
from peers import scikit_learn_scores
from reference.cal import cal
from retina_filters.datasets.load import find_samples

pytestmark = pytest.mark.skipif("RETINA_FILTERS_DATA" not in os.environ, reason="needs HRF")


@pytest.fixture(scope="module")
def case():
    img, label, fov = next(one for one in find_samples("HRF") if one.name == "01_h.jpg").read()
    return rf.segment(img).probability, label, fov


@pytest.mark.parametrize("who", ["ours", "scikit-image"])
def bench_skeletonize(measure, case, who):
    function = rf.skeletonize if who == "ours" else skimage.morphology.skeletonize
    measure("skeletonize", lambda: function(case[1]))


@pytest.mark.parametrize("who", ["ours", "SciPy and scikit-image"])
def bench_cal(measure, case, who):
    found, label = case[0] > 0.5, case[1]
    if who == "ours":
        measure("cal", lambda: rf.cal(found, label))
    else:
        measure("cal", lambda: cal(found, label, skimage.morphology.skeletonize))


@pytest.mark.parametrize("who", ["ours", "scikit-learn"])
def bench_evaluate(measure, case, who):
    probability, label, fov = case
    function = rf.evaluate if who == "ours" else scikit_learn_scores
    measure("evaluate with AUC", lambda: function(probability, label, fov=fov))
