import math

import numpy as np
import pytest

import retina_filters as rf
from helpers.eyes import DISC_DIAMETER, drawn_eye, ray, spokes
from retina_filters.measurement.zone_b import knudtson

ARTERIES, VEINS = [14, 9, 12, 8, 11, 10, 5], [18, 11, 16, 6, 13, 12, 10]


@pytest.fixture(scope="module")
def eye():
    return drawn_eye(spokes(ARTERIES, 0), spokes(VEINS, 26))


def test_knudtsons_known_values():
    assert knudtson([10] * 6, 0.88) == pytest.approx(17.48, abs=0.01)
    assert knudtson([10] * 6, 0.95) == pytest.approx(21.38, abs=0.01)
    # 5 is carried over, and then joins what 3 and 12 gave.
    assert knudtson([12, 3, 5], 1) == pytest.approx(math.hypot(math.hypot(3, 12), 5))


def test_a_drawn_eye_gives_knudtsons_values(eye):
    found = rf.measure(**eye, pixel_size_um=10)
    crae, crve = knudtson(sorted(ARTERIES)[1:], 0.88), knudtson(sorted(VEINS)[1:], 0.95)
    assert (found.crae_px, found.crve_px, found.avr) == pytest.approx(
        (crae, crve, crae / crve), rel=0.03
    )
    assert (found.arteries_used, found.veins_used, found.anatomy_reason) == (6, 6, "")
    assert (found.disc_row, found.disc_column, found.disc_diameter_px) == pytest.approx(
        (600, 600, DISC_DIAMETER), abs=0.2
    )
    assert (found.crae_um, found.crae_dd) == pytest.approx(
        (10 * found.crae_px, found.crae_px / found.disc_diameter_px)
    )
    assert found.artery_calibre_px < found.vein_calibre_px
    assert found.artery_density == eye["artery"].sum() / eye["fov"].sum()
    assert found.vein_tortuosity == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize(("fork", "counted"), [(1.3, [16]), (0.75, [13, 12])])
def test_a_trunk_counts_once_and_its_branches_only_if_it_forks_early(fork, counted):
    point = ray(300, fork)
    tree = [(ray(300, 0.55), point, 16), (point, ray(285, 3), 13), (point, ray(317, 3), 12)]
    found = rf.measure(**drawn_eye([*spokes([10, 9, 11], 0), *tree], spokes(VEINS[:4], 26)))
    assert found.arteries_used == 3 + len(counted)
    assert found.crae_px == pytest.approx(knudtson([10, 9, 11, *counted], 0.88), rel=0.03)


def test_a_crossing_in_the_zone_does_not_double_a_vessel():
    crossing = (ray(-14, 0.8), ray(14, 2.2), 15)
    found = rf.measure(**drawn_eye(spokes(ARTERIES[:4], 0), [*spokes(VEINS[:3], 77), crossing]))
    assert (found.arteries_used, found.veins_used) == (4, 4)


def test_a_stretch_fused_with_a_neighbour_does_not_count_at_its_full_width():
    arteries = spokes(ARTERIES[:4], 0)
    fused = (ray(0, 0.95), ray(0, 1.55), 2 * ARTERIES[0])
    found = rf.measure(**drawn_eye([*arteries, fused], spokes(VEINS[:4], 26)))
    capped = [1.3 * ARTERIES[0], *ARTERIES[1:4]]
    assert found.crae_px == pytest.approx(knudtson(capped, 0.88), rel=0.03)


def test_what_cannot_be_measured_is_nan_with_a_reason(eye):
    columns = np.arange(1200)
    for change, reason in [
        ({"disc": None}, "disc is not in view"),
        ({"disc": np.zeros_like(eye["disc"])}, "disc is not in view"),
        ({"artery": None, "vein": None}, "no arteries and veins"),
        ({"artery": eye["artery"] & (columns < 400)}, "arteries could be measured"),
        ({"fov": eye["fov"] & (abs(columns - 600) < 110)}, "of zone B is in view"),
    ]:
        found = rf.measure(**eye | change)
        assert (math.isnan(found.avr), math.isnan(found.crae_px)) == (True, True)
        assert reason in found.anatomy_reason
        assert found.calibre_px > 0


def test_refusals(eye):
    with pytest.raises(ValueError, match="both artery and vein"):
        rf.measure(**eye | {"vein": None})
    for wrong in (eye["fov"], eye["mask"], ~eye["disc"]):
        with pytest.raises(ValueError, match="must be the optic disc"):
            rf.measure(**eye | {"disc": wrong})
