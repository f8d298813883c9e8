"""Makes one labelled photograph look as if other cameras had taken it of other eyes."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.base.masks import dilate
from retina_filters.models.field_preparation import COARSE_FROM
from retina_filters.training import camera_faults as camera
from retina_filters.training import eye_faults as eye
from retina_filters.training.randomness import log_uniform

GREYS = ((0, 1, 0), (0.299, 0.587, 0.114), (0.6, 0.4, 0))  # red-free, luma, long wavelengths


class Source(NamedTuple):
    """8-bit planes, `magnified` times the working size and `enlarged` times their own."""

    rgb: Array
    label: Array
    mask: Array
    magnified: float
    enlarged: float


class Augmented(NamedTuple):
    """Square 16-bit RGB that now counts as `enlarged` times its own size.

    `copy` is that photograph in grey, compressed or blurred, which should change no answer.
    `centres` are rows and columns to centre patches on, each as likely as the next.
    """

    rgb: Array
    copy: Array
    label: Array
    mask: Array
    enlarged: float
    centres: Array


def augment(source: Source, side: int, rng: Generator) -> Augmented:
    rgb, label, mask = _move(source, side, rng)
    enlarged, eyelashes = source.enlarged, None
    if rng.random() < 0.35:
        eye.add_lesions(rgb, rng)
    if rng.random() < 0.2:
        eye.add_flames(rgb, label, rng)
    if rng.random() < 0.15:
        eye.add_reflex(rgb, label, rng)
    if rng.random() < 0.1:
        eyelashes = eye.add_eyelashes(rgb, rng)
    if rng.random() < 0.06:
        rgb, label, mask = camera.add_barrel(rgb, label, mask, rng)
    if rng.random() < 0.7:
        rgb = camera.recolour(camera.relight(rgb, rng), rng)
    if rng.random() < 0.1:
        rgb[~mask] = rng.random()
    elif rng.random() < 0.1:  # a field of view that takes in some of the surround
        mask = dilate(mask, int(rng.integers(2, 10)))
    fault = rng.choice(["coarse", "defocus", "slight", "none"], p=[0.28, 0.13, 0.2, 0.39])
    if fault == "coarse":
        coarseness = rng.uniform(1.2, 2.0) if rng.random() < 0.9 else rng.uniform(2, 4.5)
        small = cv2.resize(rgb, (round(side / coarseness),) * 2, interpolation=cv2.INTER_AREA)
        rgb = camera.record(camera.soften(small, rng), rng)
        # The rest stand for soft photographs that have more pixels than detail.
        if rng.random() < 0.85 and enlarged <= COARSE_FROM:
            label, enlarged = _label_coarsely(label, coarseness), coarseness
    elif fault == "defocus":
        rgb = cv2.GaussianBlur(rgb, (0, 0), log_uniform(1.5, 7, rng))
        # Blur from the eye comes before the sensor's noise; blur from software comes after it.
        rgb = camera.record(rgb, rng) if rng.random() < 0.6 else rgb
    elif fault == "slight":
        rgb = camera.record(camera.soften(rgb, rng), rng)
    copy = _copy_of(rgb, rng)
    if rng.random() < 0.15:
        rgb = _in_grey(rgb, rng)
    centres = patch_centres(mask, eyelashes)
    return Augmented(_as_levels(rgb, side), _as_levels(copy, side), label, mask, enlarged, centres)


def _copy_of(rgb: Array, rng: Generator) -> Array:
    kind = rng.choice(["grey", "jpeg", "blurred"], p=[0.45, 0.4, 0.15])
    if kind == "grey":
        return _in_grey(rgb, rng)
    if kind == "jpeg":
        return camera.save(rgb, int(rng.integers(75, 96)))
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.5, 1.5))


def _in_grey(rgb: Array, rng: Generator) -> Array:
    return cv2.transform(rgb, np.array([GREYS[rng.choice(3, p=[0.35, 0.55, 0.1])]] * 3))


def _as_levels(rgb: Array, side: int) -> Array:
    resized = cv2.resize(rgb, (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(resized.clip(0, 1) * 65535, np.uint16)


def patch_centres(mask: Array, eyelashes: Array | None) -> Array:
    """Eyelashes are small and much like vessels, so they get three patches in four."""
    centres = np.argwhere(mask[::3, ::3])
    if eyelashes is not None and len(covered := np.argwhere((eyelashes & mask)[::3, ::3])):
        centres = np.concatenate([centres, np.resize(covered, (3 * len(centres), 2))])
    return 3 * centres if len(centres) else np.zeros((1, 2), int)


def _move(source: Source, side: int, rng: Generator) -> tuple[Array, Array, Array]:
    rgb, label, mask, magnified, _ = source
    # A 30-degree field shows vessels half as large again as a 45-degree one.
    zoom = np.exp(rng.uniform(*np.log([0.9, 1.12] if rng.random() < 0.7 else [0.65, 1.5])))
    zoom *= magnified if rng.random() < 0.7 else 1
    stretch = np.exp(rng.normal(0, 0.04))
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = zoom / magnified * turn * [stretch * rng.choice([-1, 1]), 1 / stretch]
    centre = side / 2 + max(0, zoom - 1) * side * rng.uniform(-0.4, 0.4, 2)
    matrix = np.column_stack([linear, centre - linear @ (np.array(mask.shape[::-1]) / 2)])

    def warp(plane: Array, flags: int) -> Array:
        moved = cv2.warpAffine(plane, matrix, (side, side), flags=flags)
        return np.multiply(moved, np.float32(1 / 255), dtype=np.float32)

    return (
        warp(rgb, cv2.INTER_CUBIC),
        warp(label, cv2.INTER_CUBIC),
        warp(mask, cv2.INTER_LINEAR) > 0.5,
    )


def _label_coarsely(label: Array, coarseness: float) -> Array:
    """People who label a coarse photograph draw its vessels wider, and miss the finest."""
    blurred = cv2.GaussianBlur(label, (0, 0), 0.8 * coarseness)
    edge = np.interp(coarseness, [COARSE_FROM, 1.5], [0.5, 0.38]).item()
    return np.asarray((6 * (blurred - edge) + 0.5).clip(0, 1))
