import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.eyes import drawn_eye, ray
from helpers.strategies import generators, masks, shapes
from reference.strokes import paint_strokes
from retina_filters import _core
from retina_filters.anatomy.trees import segment_odds
from retina_filters.photograph.sample import sample_photograph


@given(shapes(200, 60).flatmap(masks), generators, st.integers(0, 6), st.integers(1, 3))
def test_strokes_match_reference(mask, random, count, threads):
    ends = random.uniform(-0.2, 1.2, (count, 4)) * (mask.shape * 2)
    strokes = np.column_stack([ends, random.uniform(0, 6, count), random.choice([1, 2, 4], count)])
    assert np.array_equal(_core.paint_strokes(mask, strokes, threads), paint_strokes(mask, strokes))


def test_a_class_holds_along_a_vessel_through_a_crossing_and_into_a_branch():
    artery = [(ray(180, 3), ray(0, 3), 12), (ray(0, 2), ray(20, 3), 8)]
    drawn = drawn_eye(artery, [(ray(100, 3), ray(280, 3), 14), (ray(135, 2), ray(135, 2.6), 8)])
    graph = rf.measure(drawn["mask"], fov=drawn["fov"]).graph
    points = graph.points
    # The network is sure only of the artery's left end and of the vein's top.
    odds = 3.0 * (points["column"] < 250) - 3.0 * (points["row"] < 250)
    beliefs = segment_odds(odds, points, graph.segments)[points["segment"]]
    is_artery, is_vein = (drawn[name][graph.nearest_pixels()] for name in ("artery", "vein"))
    is_loose = (points["column"] < 400) & (points["row"] > 800)
    assert (beliefs[is_artery & ~is_vein] > 0).all()
    assert (beliefs[is_vein & ~is_artery & ~is_loose] < 0).all()
    assert (beliefs[is_loose] == 0).all()


@pytest.fixture(scope="module")
def full():
    return rf.read_image(sample_photograph())


@pytest.fixture(scope="module")
def eye(full):
    return rf.examine(full)


def test_the_shipped_model_classes_the_samples_vessels(full, eye):
    vessels = eye.segmentation.mask
    assert not (eye.artery & eye.vein).any()
    assert not ((eye.artery | eye.vein) & ~vessels).any()
    assert (eye.artery | eye.vein).sum() > 0.75 * vessels.sum()
    # Witnesses that owe nothing to the network: veins are darker, and wider.
    assert full[eye.vein, 0].mean() < full[eye.artery, 0].mean() - 5
    assert 0.55 < eye.measurements.avr < 0.95
    again = rf.measure(
        vessels,
        fov=eye.segmentation.fov,
        img=full,
        artery=eye.artery,
        vein=eye.vein,
        disc=eye.landmarks,
    )
    assert again.avr == eye.measurements.avr


@pytest.mark.parametrize(
    "change",
    [lambda img: img[:, ::-1], lambda img: (img * [0.6, 0.9, 1]).astype(np.uint8)[:, ::-1]],
    ids=["mirrored", "and tinted"],
)
def test_another_view_gets_the_same_classes(full, eye, change):
    other = rf.examine(change(full), mask=eye.segmentation.mask[:, ::-1])
    artery, vein = other.artery[:, ::-1], other.vein[:, ::-1]
    same, swapped = (
        (artery & eye.artery) | (vein & eye.vein),
        (artery & eye.vein) | (vein & eye.artery),
    )
    assert swapped.sum() < 0.08 * same.sum()


def test_grey_pictures_and_angiograms_get_no_classes(full, eye):
    inside = eye.segmentation.fov.mask
    for picture, reason in [
        (full[..., 1], "grey"),
        ((full[..., 1:2] * [1, 0.9, 0.6]).astype(np.uint8), "grey"),
        (full * np.uint8([0, 1, 0]), "grey"),
        ((200 - np.minimum(full[..., 1], 200)) * inside, "angiogram"),
    ]:
        found = rf.examine(picture, mask=eye.segmentation.mask)
        assert (found.status, found.artery is None, found.vein is None) == ("ok", True, True)
        assert reason in found.measurements.anatomy_reason
        assert math.isnan(found.measurements.avr)
        assert found.measurements.calibre_px > 0
