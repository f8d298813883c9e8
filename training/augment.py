"""Makes one labelled photograph look as if other cameras had taken it of other eyes."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.models.preparation import COARSE_FROM

GREYS = ((0, 1, 0), (0.299, 0.587, 0.114), (0.6, 0.4, 0))  # red-free, luma, long wavelengths


class Source(NamedTuple):
    """8-bit planes, `magnified` times the working size and `enlarged` times their own."""

    rgb: Array
    label: Array
    mask: Array
    magnified: float
    enlarged: float


def augment(source: Source, side: int, rng: Generator) -> tuple[Array, Array, Array, float]:
    """Square 16-bit RGB, its soft label and mask, and how far it now counts as enlarged."""
    rgb, label, mask = _move(source, side, rng)
    enlarged = source.enlarged
    if rng.random() < 0.4:
        _add_lesions(rgb, rng)
    if rng.random() < 0.15:
        _add_reflex(rgb, label, rng)
    if rng.random() < 0.8:
        rgb = _recolour(_relight(rgb, rng), rng)
    if rng.random() < 0.1:
        rgb[~mask] = rng.random()
    if rng.random() < 0.36:
        coarseness = rng.uniform(1.2, 2.0) if rng.random() < 0.9 else rng.uniform(2, 4.5)
        small = cv2.resize(rgb, (round(side / coarseness),) * 2, interpolation=cv2.INTER_AREA)
        rgb = cv2.resize(_degrade(small, rng), (side, side), interpolation=cv2.INTER_CUBIC)
        # The rest stand for soft photographs that have more pixels than detail.
        if rng.random() < 0.75 and enlarged <= COARSE_FROM:
            label, enlarged = _label_coarsely(label, coarseness), coarseness
    elif rng.random() < 0.3:
        rgb = _degrade(rgb, rng)
    return (rgb.clip(0, 1) * 65535).astype(np.uint16), label, mask, enlarged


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


def _field(side: int, grain: float, rng: Generator) -> Array:
    """Smooth noise of unit spread, with features about `grain` pixels across."""
    coarse = rng.standard_normal((max(2, round(side / grain)),) * 2, np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def _add_lesions(rgb: Array, rng: Generator) -> None:
    """Clusters of exudates, cotton-wool spots and haemorrhages. Vessels show through them."""
    side = min(len(rgb), 256)
    envelope = np.outer(*[np.hanning(side).astype(np.float32)] * 2)
    for _ in range(rng.integers(2, 9)):
        top, left = rng.integers(len(rgb) - side + 1, size=2)
        grain = np.exp(rng.uniform(np.log(6), np.log(45)))
        height = _field(side, grain, rng) + 0.3 * _field(side, grain / 3, rng) + 2.5 * envelope
        cover = ((height - rng.uniform(2.2, 3.4)) * rng.uniform(0.8, 4)).clip(0, 1)
        cover *= np.minimum(1, 8 * envelope)
        if rng.random() < 0.55:
            change = rng.uniform(0.15, 0.9) * np.array([0.35, 1, rng.uniform(0.3, 1.2)])
        else:
            change = -rng.uniform(0.15, 0.55) * np.array([rng.uniform(0.2, 0.7), 1, 0.7])
        rgb[top : top + side, left : left + side] *= 1 + cover[..., None] * change.astype(
            np.float32
        )


def _add_reflex(rgb: Array, label: Array, rng: Generator) -> None:
    middle = ((cv2.GaussianBlur(label, (0, 0), 2.5) - 0.85) / 0.15).clip(0, 1)
    rgb *= (1 + rng.uniform(0.08, 0.3) * middle)[..., None]


def _relight(rgb: Array, rng: Generator) -> Array:
    side = len(rgb)
    light = rng.uniform(0, 0.3) * _field(side, rng.uniform(200, 500), rng)
    if rng.random() < 0.3:  # mottled pigment
        light += rng.uniform(0.01, 0.04) * _field(side, rng.uniform(6, 30), rng)
    rgb *= np.exp(light)[..., None]
    if rng.random() < 0.4:  # haze, as from a cataract
        veil = cv2.resize(
            cv2.resize(rgb[::8, ::8], (16, 16), interpolation=cv2.INTER_AREA), (side, side)
        )
        haze = rng.uniform(0.1, 0.6)
        return cv2.addWeighted(rgb, 1 - haze, veil, haze, 0)
    return rgb


def _recolour(rgb: Array, rng: Generator) -> Array:
    mixing = np.eye(3) + rng.uniform(0, 0.2) * rng.uniform(-0.5, 1, (3, 3))
    mixing *= np.exp(rng.normal(0, [[0.2], [0.25], [0.5]]))
    if rng.random() < 0.15:
        mixing = np.array([GREYS[rng.choice(3, p=[0.5, 0.35, 0.15])]] * 3)
    elif rng.random() < 0.1:  # laser-scanning cameras have no blue
        mixing[2] = 0
    rgb = cv2.transform(rgb, mixing * np.exp(rng.normal(0, 0.25)))
    return cv2.pow(rgb.clip(1e-6, 1), np.exp(rng.normal(0, 0.2)))


def _degrade(rgb: Array, rng: Generator) -> Array:
    if rng.random() < 0.65:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.5))
    elif rng.random() < 0.3:
        rgb = cv2.addWeighted(rgb, 2, cv2.GaussianBlur(rgb, (0, 0), 1.2), -1, 0)
    if rng.random() < 0.7:
        is_grey = np.array_equal(rgb[::16, ::16, 0], rgb[::16, ::16, 1])
        shape = (*rgb.shape[:2], 1 if is_grey or rng.random() < 0.5 else 3)
        noise: Array = rng.standard_normal(shape, np.float32)
        if rng.random() < 0.5:  # film grain
            noise = 2 * cv2.GaussianBlur(noise, (0, 0), 0.7).reshape(shape)
        rgb = rgb + noise * np.float32(
            np.exp(rng.uniform(np.log(0.004), np.log(0.04))) * rgb.mean()
        )
    levels = cv2.convertScaleAbs(rgb.clip(0, 1), alpha=255)
    if rng.random() < 0.35:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))]
        _, jpeg = cv2.imencode(".jpg", levels[..., ::-1], quality)
        levels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[..., ::-1]
    return np.multiply(levels, np.float32(1 / 255), dtype=np.float32)


def _label_coarsely(label: Array, coarseness: float) -> Array:
    """People who label a coarse photograph draw its vessels wider, and miss the finest."""
    blurred = cv2.GaussianBlur(label, (0, 0), 0.65 * coarseness)
    edge = np.interp(coarseness, [COARSE_FROM, 1.5], [0.5, 0.32]).item()
    return np.asarray((4 * (blurred - edge) + 0.5).clip(0, 1))
