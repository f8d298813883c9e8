import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import masks, shapes
from reference.morphology import count_components

Y, X = np.indices((420, 420)) - np.array([209.3, 210.1])[:, None, None]


def bar(angle, width, length=300, round_tips=False, shift=0):
    along = X * np.cos(angle) + Y * np.sin(angle) - shift
    across, past = Y * np.cos(angle) - X * np.sin(angle), (abs(along) - length / 2).clip(0)
    return (
        np.hypot(across, past) <= width / 2
        if round_tips
        else (abs(across) <= width / 2) & (past == 0)
    )


def arc(radius, span, width, turn, round_tips):
    z = (X + 1j * Y) * np.exp(-1j * turn)
    mask = (abs(abs(z) - radius) <= width / 2) & (abs(np.angle(z)) <= span / 2)
    for side in (-1, 1) if round_tips else ():
        mask |= abs(z - radius * np.exp(0.5j * side * span)) <= width / 2
    return mask


def measure(mask, **options):
    return rf.measure(mask, fov=None, **options)


angles = st.floats(0, np.pi) | st.sampled_from([0, np.pi / 4, np.pi / 2, 0.02])


@given(angles, st.integers(3, 20), st.booleans())
def test_a_straight_vessel(angle, width, round_tips):
    found = measure(bar(angle, width, round_tips=round_tips))
    assert (len(found.segments), found.junctions, found.end_points) == (1, 0, 2)
    assert 1 <= found.tortuosity <= 1.005
    assert found.calibre_px == pytest.approx(bar(angle, width).sum() / 300, abs=0.25)
    assert found.length_px == pytest.approx(300, rel=0.015)
    assert found.curvature_per_px < 0.002


@given(st.floats(100, 190), st.floats(1, np.pi), st.integers(3, 15), angles, st.booleans())
def test_an_arc(radius, span, width, turn, round_tips):
    found = measure(arc(radius, span, width, turn, round_tips))
    # Pixels can make a square tip look round, which moves that end in by half a width.
    whole, short = (one / 2 / np.sin(one / 2) for one in (span, span - width / radius))
    assert 0.99 * (whole if round_tips else short) <= found.tortuosity <= 1.01 * whole
    assert found.curvature_per_px == pytest.approx(1 / radius, rel=0.2)
    assert found.calibre_px == pytest.approx(width, abs=0.3)


def test_nearly_all_square_tipped_arcs_are_within_one_percent():
    cases = np.random.default_rng(0).uniform([100, 1, 3, 0], [190, np.pi, 15, 7], (200, 4))
    found = np.array([measure(arc(*case, False)).tortuosity for case in cases])
    errors = abs(found * np.sinc(cases[:, 1] / 2 / np.pi) - 1)
    assert np.quantile(errors, 0.97) < 0.01


@given(angles, st.integers(3, 14))
def test_forks_and_crossings(angle, width):
    fork = sum(bar(angle + turn, width, 150, True, 75) for turn in (0, 2.2, 4.2)) > 0
    crossing = bar(angle, width) | bar(angle + np.pi / 2, width)
    for mask, arms in ((fork, 3), (crossing, 4)):
        found = measure(mask)
        assert (len(found.segments), found.junctions, found.end_points) == (arms, 1, arms)
        assert found.length_px == pytest.approx(150 * arms, rel=0.03)
        assert found.tortuosity < 1.01


def test_means_are_weighted_by_length():
    mask = np.zeros((100, 400), bool)
    mask[10:14, 50:350] = mask[50:62, 100:200] = True
    found = measure(mask, pixel_size_um=5)
    assert found.segments["calibre_px"] == pytest.approx([4, 12], abs=0.05)
    assert sorted(found.segments[0][["start_column", "end_column"]].item()) == pytest.approx(
        [49.5, 349.5], abs=0.6
    )
    assert (found.calibre_px, found.calibre_um, found.length_mm) == pytest.approx(
        (6, 30, 2), rel=0.01
    )
    assert (found.density, found.length_density_per_mm) == pytest.approx((0.06, 2), rel=0.01)
    assert math.isnan(measure(mask).calibre_um)


def test_what_is_undefined_is_nan():
    nothing, ring = measure(X > 999), measure(arc(100, 7, 5, 0, False))
    assert (nothing.density, nothing.length_px, len(nothing.segments)) == (0, 0, 0)
    assert np.isnan([nothing.calibre_px, nothing.tortuosity, nothing.fractal_dimension]).all()
    assert math.isnan(ring.tortuosity)
    assert (ring.length_px, ring.end_points) == pytest.approx((200 * np.pi, 0), rel=0.01)


def test_fractal_dimension_of_known_sets():
    y, x = np.indices((1024, 1024))
    for mask, dimension in ((y == 5, 1), (y >= 0, 2), (y & x == 0, math.log2(3))):
        assert measure(mask).fractal_dimension == pytest.approx(dimension)


@given(shapes(80).flatmap(masks), st.integers(0, 70))
def test_any_mask_is_measured_and_padding_changes_nothing(mask, margin):
    found = measure(mask)
    padded = rf.measure(np.pad(mask, margin, constant_values=True), fov=np.pad(mask | True, margin))
    np.testing.assert_equal(astuple(padded)[:10], astuple(found)[:10])
    assert np.isfinite(found.segments[["length_px", "calibre_px"]].tolist()).all()
    assert not (found.segments["tortuosity"] < 1).any()
    assert found.end_points <= len(found.segments) + count_components(mask)


def test_two_vessels_that_touch_at_their_tips_do_not_swamp_the_tortuosity():
    mask = np.zeros((200, 600), bool)
    mask[20:27, 50:550] = True
    mask[100:107, 50:550] = mask[120:127, 50:550] = mask[100:127, 543:550] = True
    found = rf.measure(mask, fov=None)
    assert len(found.segments) == 2
    assert found.tortuosity == pytest.approx(1, abs=0.005)
