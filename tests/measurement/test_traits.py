import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import masks, shapes
from helpers.vessels import X, arc, wave
from reference.morphology import count_components
from retina_filters.measurement.columns import TRAIT_COLUMNS, values_of


def measure(mask, **options):
    return rf.measure(mask, fov=None, **options)


def waves(rows, amplitude, **options):
    return sum(wave(row, amplitude, **options) for row in rows) > 0


def test_units():
    mask = np.zeros((100, 400), bool)
    mask[10:16, 50:350] = mask[50:56, 100:200] = True
    found = measure(mask, pixel_size_um=5)
    ends = sorted(found.segments[0][["start_column", "end_column"]].item())
    assert ends == pytest.approx([49.5, 349.5], abs=0.6)
    sizes = (found.calibre_px, found.calibre_um, found.length_mm)
    assert sizes == pytest.approx((6, 30, 2), rel=0.01)
    assert (found.density, found.length_density_per_mm) == pytest.approx((0.06, 2), rel=0.01)
    assert found.width_source == "mask"
    assert math.isnan(measure(mask).calibre_um)


def test_an_eye_of_arcs():
    found = measure(arc(60, 6, 5, 0, True), pixel_size_um=10)
    half_span = 0.06 * 600 / 60 / 2
    assert found.tortuosity - 1 == pytest.approx(half_span / math.sin(half_span) - 1, rel=0.1)
    assert found.curvature_per_mm == pytest.approx(100 / 60, rel=0.05)


@pytest.mark.parametrize("trunks", [1, 4])
def test_thin_vessels_do_not_move_the_calibre(trunks):
    major = waves(range(50, 50 + 60 * trunks, 60), 8, width=12)
    thin = waves(range(320, 780, 30), 8, width=3)
    assert measure(major | thin).calibre_px == pytest.approx(measure(major).calibre_px, rel=0.01)


def test_no_segment_owns_the_tortuosity():
    calm = waves(range(50, 500, 60), 8)
    hairpin = np.zeros_like(calm)
    hairpin[700:707, 50:750] = hairpin[720:727, 50:750] = hairpin[700:727, 743:750] = True
    before = measure(calm).tortuosity - 1
    for odd in (hairpin, wave(620, 40, period=80)):
        found = measure(calm | odd)
        assert found.segments["tortuosity"].max() > 2
        assert found.tortuosity - 1 == pytest.approx(before, rel=0.3)
    assert measure(waves(range(50, 500, 60), 16)).tortuosity - 1 > 2.5 * before


def test_traits_follow_the_field_and_not_the_pixel():
    def traits(scale):
        found = measure(waves(range(60, 750, 90), 15, scale=scale))
        size = found.fov_diameter_px
        return found.calibre_px / size, found.tortuosity - 1, found.curvature_per_px * size

    assert traits(0.8) == pytest.approx(traits(2.5), rel=0.07)


def test_what_is_undefined_is_nan():
    for img in (None, np.ones(X.shape)):
        nothing = measure(X > 999, img=img)
        assert (nothing.density, nothing.length_px, len(nothing.segments)) == (0, 0, 0)
        assert np.isnan([nothing.calibre_px, nothing.tortuosity, nothing.fractal_dimension]).all()


def test_fractal_dimension_of_known_sets():
    y, x = np.indices((1024, 1024))
    for mask, dimension in ((y == 5, 1), (y >= 0, 2), (y & x == 0, math.log2(3))):
        assert measure(mask).fractal_dimension == pytest.approx(dimension)


@given(shapes(80).flatmap(masks), st.integers(0, 70))
def test_any_mask_is_measured_and_padding_changes_nothing(mask, margin):
    found = measure(mask)
    padded = rf.measure(np.pad(mask, margin, constant_values=True), fov=np.pad(mask | True, margin))
    np.testing.assert_equal(values_of(padded, TRAIT_COLUMNS), values_of(found, TRAIT_COLUMNS))
    assert np.isfinite(found.segments["length_px"]).all()
    assert not (found.segments["tortuosity"] < 1).any()
    assert found.end_points <= len(found.segments) + count_components(mask)
