"""What a camera can do to a photograph, as square RGB of 0-1."""

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.training.randomness import log_uniform, smooth_noise


def add_barrel(rgb: Array, label: Array, mask: Array, rng: Generator) -> tuple[Array, Array, Array]:
    """The retina fades into the rings of a lens barrel, as through a hand-held lens."""
    side = len(rgb)
    rows, columns = np.ogrid[:side, :side]
    row, column = side * rng.normal(0.5, 0.03, 2)
    radius = np.hypot(rows - row, columns - column).astype(np.int32)
    radii = np.arange(radius.max() + 1, dtype=np.float32)
    share = ((radii - side * rng.uniform(0.3, 0.46)) / log_uniform(8, 100, rng)).clip(0, 1)
    pitch = log_uniform(12, 70, rng)
    waves = np.cos(2 * np.pi * radii / pitch + rng.uniform(0, 3) * np.sin(radii / (1.3 * pitch)))
    rings = rgb[..., 1].mean() * log_uniform(0.3, 2, rng) * (1 + rng.uniform(0.1, 0.7) * waves)
    colour = np.outer(share * rings, np.exp(rng.normal(0, 0.15, 3))).astype(np.float32)
    retina = (1 - share).astype(np.float32)[radius]
    mask = mask | (radius < side * rng.uniform(0.5, 0.8))
    return rgb * retina[..., None] + colour[radius], label * (retina > 0.15), mask


def relight(rgb: Array, rng: Generator) -> Array:
    side = len(rgb)
    light = rng.uniform(0, 0.3) * smooth_noise(side, rng.uniform(200, 500), rng)
    if rng.random() < 0.3:  # mottled pigment
        light += rng.uniform(0.01, 0.04) * smooth_noise(side, rng.uniform(6, 30), rng)
    rgb *= np.exp(light)[..., None]
    if rng.random() < 0.4:  # haze, as from a cataract
        veil = cv2.resize(
            cv2.resize(rgb[::8, ::8], (16, 16), interpolation=cv2.INTER_AREA), (side, side)
        )
        haze = rng.uniform(0.1, 0.6)
        return cv2.addWeighted(rgb, 1 - haze, veil, haze, 0)
    return rgb


def recolour(rgb: Array, rng: Generator) -> Array:
    mixing = np.eye(3) + rng.uniform(0, 0.2) * rng.uniform(-0.5, 1, (3, 3))
    mixing *= np.exp(rng.normal(0, [[0.2], [0.25], [0.5]]))
    if rng.random() < 0.1:  # laser-scanning cameras have no blue
        mixing[2] = 0
    rgb = cv2.transform(rgb, mixing * np.exp(rng.normal(0, 0.25)))
    return cv2.pow(rgb.clip(1e-6, 1), np.exp(rng.normal(0, 0.2)))


def soften(rgb: Array, rng: Generator) -> Array:
    """A little blur, or else perhaps a camera's sharpening."""
    if rng.random() < 0.55:
        return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.4))
    if rng.random() < 0.25:
        return cv2.addWeighted(rgb, 2, cv2.GaussianBlur(rgb, (0, 0), 1.2), -1, 0)
    return rgb


def record(rgb: Array, rng: Generator) -> Array:
    """A sensor's noise, eight bits, and perhaps JPEG."""
    if rng.random() < 0.7:
        shape = (*rgb.shape[:2], 1 if rng.random() < 0.5 else 3)
        noise: Array = rng.standard_normal(shape, np.float32)
        if rng.random() < 0.5:  # film grain
            noise = 2 * cv2.GaussianBlur(noise, (0, 0), 0.7).reshape(shape)
        rgb = rgb + noise * np.float32(
            np.exp(rng.uniform(np.log(0.004), np.log(0.04))) * rgb.mean()
        )
    return save(rgb, int(rng.integers(45, 96)) if rng.random() < 0.45 else None)


def save(rgb: Array, jpeg_quality: int | None) -> Array:
    levels = cv2.convertScaleAbs(rgb.clip(0, 1), alpha=255)
    if jpeg_quality:
        _, jpeg = cv2.imencode(".jpg", levels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])
        levels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[..., ::-1]
    return np.multiply(levels, np.float32(1 / 255), dtype=np.float32)
