import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import retina_filters as rf
from helpers.strategies import generators, masks, shapes
from helpers.vessels import X, Y, angles, arc, bar, wave
from reference.centre_line import trace_vessels
from retina_filters import _core
from retina_filters.vessels.graph import segment_rows


def graph_of(mask):
    return rf.measure(mask, fov=None).graph


@st.composite
def tangles(draw):
    """Winding lines of changing width, which fork, cross and close into loops."""
    random = draw(generators)
    mask = np.zeros((70, 90), bool)
    for _ in range(draw(st.integers(1, 3))):
        field = ndimage.gaussian_filter(random.normal(size=mask.shape), 9)
        mask |= abs(field) < random.uniform(0.8, 3) * np.hypot(*np.gradient(field))
    return mask & (random.random(mask.shape) > draw(st.sampled_from([0, 0.02])))


@given(tangles() | shapes(30, 40).flatmap(masks), st.sampled_from([431, 613, 1009]))
def test_the_core_equals_the_reference(mask, diameter):
    points, links, junctions = _core.trace_vessels(mask, (0, 0, *mask.shape), diameter, 2)
    lines, expected_links, places = trace_vessels(mask, diameter)
    assert links[["vessel", "start_junction", "end_junction"]].tolist() == expected_links
    np.testing.assert_allclose(junctions.tolist(), places)
    expected = [(*row, segment) for segment, line in enumerate(lines) for row in line]
    np.testing.assert_allclose(points.tolist(), expected, atol=1e-6)


def test_a_patch_wider_than_any_vessel_is_traced_with_a_bounded_radius():
    mask = np.pad(np.ones((301, 700), bool), 20)
    points, _, _ = _core.trace_vessels(mask, (0, 0, *mask.shape), 1009, 1)
    lines, _, _ = trace_vessels(mask, 1009)
    np.testing.assert_allclose(points.tolist(), [(*row, 0) for row in lines[0]], atol=1e-6)


@given(angles, st.integers(3, 20), st.booleans())
def test_a_straight_vessel(angle, width, round_tips):
    graph = graph_of(bar(angle, width, round_tips=round_tips))
    (segment,) = graph.segments
    assert (len(graph.junctions), graph.end_points) == (0, 2)
    assert 1 <= segment["tortuosity"] <= 1.005
    assert segment["calibre_px"] == pytest.approx(bar(angle, width).sum() / 300, abs=0.25)
    assert segment["length_px"] == pytest.approx(300, rel=0.015)
    assert segment["curvature_per_px"] < 0.002
    tangents = graph.points["tangent_column"] + 1j * graph.points["tangent_row"]
    assert np.median(abs((tangents * np.exp(-1j * angle)).imag)) < 0.05


@given(st.floats(100, 190), st.floats(1, np.pi), st.integers(3, 15), angles, st.booleans())
def test_an_arc(radius, span, width, turn, round_tips):
    (segment,) = graph_of(arc(radius, span, width, turn, round_tips)).segments
    assert segment["tortuosity"] == pytest.approx(span / 2 / np.sin(span / 2), rel=0.01)
    assert segment["curvature_per_px"] == pytest.approx(1 / radius, rel=0.2)
    assert segment["calibre_px"] == pytest.approx(width, abs=0.3)


@given(angles, st.integers(3, 14))
def test_a_fork(angle, width):
    graph = graph_of(sum(bar(angle + turn, width, 150, True, 75) for turn in (0, 2.2, 4.2)) > 0)
    assert (graph.junctions["degree"].tolist(), graph.end_points) == ([3], 3)
    assert graph.segments["length_px"] == pytest.approx([150] * 3, rel=0.03)


@given(angles, st.floats(0.45, np.pi / 2), st.integers(3, 14))
def test_a_crossing_cuts_no_vessel_in_two(angle, between, width):
    graph = graph_of(bar(angle, width) | bar(angle + between, width))
    ((_, row, column, degree),) = graph.junctions
    assert (row, column, degree) == pytest.approx((209.3, 210.1, 4), abs=3)
    assert graph.segments["vessel"].tolist() == [0, 0, 1, 1]
    for vessel in (0, 1):
        points = graph.points[graph.points["vessel"] == vessel]
        assert np.hypot(np.ptp(points["row"]), np.ptp(points["column"])) == pytest.approx(300, 0.02)
        assert np.nanmax(points["tortuosity"]) < 1.02


def test_crossings_leave_a_vessels_tortuosity_alone():
    alone = wave(400, 20)
    crossed = alone | (np.arange(800) % 97 // 4 == 10)
    graph = graph_of(crossed)
    longest = np.bincount(graph.points["vessel"], graph.points["length_px"]).argmax()
    found = np.nanmean(graph.points["tortuosity"][graph.points["vessel"] == longest])
    assert found - 1 == pytest.approx(np.nanmean(graph_of(alone).points["tortuosity"]) - 1, rel=0.1)


@given(angles, generators)
def test_pinholes_make_no_junctions(angle, random):
    specks = ndimage.binary_dilation(random.random(X.shape) < 0.004) & bar(angle, 8, 200, shift=-40)
    reflex = bar(angle, 2, 50, shift=100)
    graph = graph_of(bar(angle, 14) & ~specks & ~reflex)
    assert (len(graph.segments), len(graph.junctions)) == (1, 0)
    assert graph.segments["calibre_px"] == pytest.approx(14, abs=0.3)


def test_a_ring_has_no_ends_and_no_tortuosity():
    graph = graph_of(arc(100, 7, 5, 0, False))
    (ring,) = graph.segments
    assert (ring["length_px"], graph.end_points) == pytest.approx((200 * np.pi, 0), rel=0.01)
    assert np.isnan(ring["tortuosity"])


def test_centre_lines_and_selections_are_in_the_frames_pixels():
    graph = rf.measure(bar(0, 6) | bar(1, 6), fov=np.hypot(X, Y) < 180).graph
    for segment, row in zip(graph.segments, segment_rows(graph), strict=True):
        line = graph.center_line(segment["id"])
        assert (*line[0], *line[-1]) == segment.item()[4:8]
        np.testing.assert_allclose(json.loads(row["center_line"]), line, atol=0.006)
    zone = graph.points_in((np.hypot(X, Y) > 50) & (np.hypot(X, Y) < 100))
    assert zone["length_px"].sum() == pytest.approx(200, abs=10)
    assert len(set(zone["segment"])) == 4
    with pytest.raises(ValueError, match="segment"):
        graph.center_line(4)
