"""The shipped network on pictures that are not plain photographs."""

import cv2
import numpy as np
import pytest

import retina_filters as rf


def dice(first, second):
    return rf.evaluate(first, second, fov=None).f1


def test_a_tree_has_few_pieces(found):
    assert cv2.connectedComponents(found.mask.view(np.uint8))[0] - 1 <= 15


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.8, 0.5)], ids=["grey", "sepia"])
def test_an_angiogram(full, found, tint):
    bright = (0.9 - full[..., 1:2] / 300) * found.fov.mask[..., None] * tint
    result = rf.segment(bright)
    assert result.bright_vessels is True
    assert dice(result.mask, found.mask) > 0.85
    assert rf.examine(bright, mask=found.mask).segmentation.bright_vessels


def test_a_grey_copy_keeps_its_polarity_and_its_area(full, found):
    for grey in (full[..., 1], cv2.cvtColor(full, cv2.COLOR_RGB2GRAY)):
        result = rf.segment(grey)
        assert result.bright_vessels is False
        assert result.mask.sum() == pytest.approx(found.mask.sum(), rel=0.05)


@pytest.mark.parametrize("zoom", [1, 4])
def test_a_crop_at_any_resolution(full, found, zoom):
    box = np.s_[300:700, 150:550]
    result = rf.segment(cv2.resize(full[box], None, fx=zoom, fy=zoom))
    assert "unknown_scale" not in result.flags
    assert dice(result.mask[zoom // 2 :: zoom, zoom // 2 :: zoom], found.mask[box]) > 0.8


def test_a_crop_without_vessels_has_no_scale():
    grain = np.random.default_rng(0).normal(0, 0.005, (300, 300, 1))
    assert "unknown_scale" in rf.segment(grain + np.array([0.7, 0.35, 0.2])).flags


def test_eyelashes_are_not_vessels(full, found):
    lashes = np.zeros(full.shape[:2], np.uint8)
    for x in range(400, 1000, 60):
        cv2.fillPoly(lashes, [np.array([(x - 12, 0), (x + 12, 0), (x + 40, 330)])], 1)
    shadow = cv2.GaussianBlur(lashes.astype(np.float32), (0, 0), 3)[..., None]
    mask = rf.segment(full / 255 * (1 - 0.6 * shadow)).mask
    assert mask[(lashes > 0) & ~found.mask & found.fov.mask].mean() < 0.2


def test_a_lens_barrel_is_not_vessel(full):
    radius = np.hypot(*(np.indices((1100, 1100)) - 550))[..., None]
    share = ((radius - 480) / 60).clip(0, 1)
    rings = 0.2 + 0.08 * np.cos(radius / 6)
    mask = rf.segment(full[150:1250, 150:1250] / 255 * (1 - share) + rings * share).mask
    assert mask[share[..., 0] == 1].sum() < 0.02 * mask.sum()
