"""Batches of whole fields, for the network that finds the disc and the fovea."""

import functools
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.anatomy.landmarks import Point, find_landmarks
from retina_filters.base.arrays import Array, Mask, pixel_grid
from retina_filters.base.image_rule import as_photograph
from retina_filters.base.resample import resample_photograph, resample_plane
from retina_filters.datasets.anatomy import POINT_COLUMNS, read_landmarks
from retina_filters.datasets.sample import Sample
from retina_filters.files.read import read_image
from retina_filters.models.preparation import AnatomyPreparation
from retina_filters.models.prepared import scaled_shape
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.field import field_of
from retina_filters.photograph.fov import detect_fov
from retina_filters.training.anatomy_augment import another_camera, as_levels, placement, warp
from retina_filters.training.patches import Batch
from retina_filters.training.randomness import log_uniform
from retina_filters.training.recipe import Recipe
from retina_filters.training.sources import TrainingData, as_bytes

SOURCE_MAGNIFICATION = 1.4
# In diameters of the field that was labelled:
DISC_SIGMA, FOVEA_SIGMA = 0.014, 0.014  # of the heat maps
SURELY_DISC, PERHAPS_DISC = 0.03, 0.12  # radii, where only the centre is labelled
TEMPORAL_RADIUS = 0.25


class LandmarkSource(NamedTuple):
    """8-bit planes. Points are (x, y) in them, and the second mask is the field of view."""

    rgb: Array
    masks: Array
    has_outline: bool
    disc_center: Array
    fovea: Array | None


class LandmarkBatches:
    """Each set has an equal share. A teacher draws the outlines that the labels lack."""

    POOL = 400
    CACHED = 1000

    def __init__(self, data: TrainingData, recipe: Recipe) -> None:
        assert isinstance(recipe.preparation, AnatomyPreparation)
        self._preparation, self._data, self._recipe = recipe.preparation, data, recipe
        self._side = recipe.preparation.diameter // 32 * 32
        self._source = functools.lru_cache(self.CACHED)(self._load)
        self._example = functools.lru_cache(2 * self.POOL)(self._augmented)

    def __call__(self, step: int) -> Batch:
        rng = np.random.default_rng([self._recipe.seed, 0, step])
        # An example is used a few times, mirrored, since making one costs a third of a step.
        indices = [
            step,
            *np.maximum(0, step - rng.integers(self.POOL, size=self._recipe.batch - 1)).tolist(),
        ]
        stacked = np.stack(
            [
                self._example(index)[:: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
                for index in indices
            ],
            dtype=np.float32,
        )
        return stacked[..., :3], stacked[..., 3:]

    def _load(self, sample: Sample) -> LandmarkSource | None:
        teacher = self._data.teacher
        is_labelled = sample.label or POINT_COLUMNS[0] in sample.columns
        img, label = read_landmarks(sample) if is_labelled else (read_image(sample.image), None)
        photo, inside = as_photograph(img), detect_fov(img, threads=1).mask
        disc = label.disc if label else None
        center, fovea = (label.disc_center, label.fovea) if label else (None, None)
        if label and center and disc is None and label.disc_diameter_px:
            rows, columns = pixel_grid(inside)
            disc = np.hypot(rows - center[0], columns - center[1]) < label.disc_diameter_px / 2
        if teacher and (disc is None or fovea is None):
            guess = find_landmarks(teacher, photo, field_of(inside), 1)
            center, fovea = center or guess.disc_center, fovea or guess.fovea
            if disc is None and center and guess.disc is not None and guess.disc_center:
                offset = np.rint(np.subtract(center, guess.disc_center)).astype(int)
                disc = np.roll(guess.disc, offset, axis=(0, 1))
        if center is None:
            return None

        extent = extent_of(inside)
        box = extent.box
        shape = scaled_shape(
            box, SOURCE_MAGNIFICATION * self._preparation.diameter / extent.diameter
        )

        def reduced(point: Point) -> Array:
            return np.asarray((np.subtract(point, box[:2]) + 0.5) * shape / box.shape - 0.5)[::-1]

        masks = (np.zeros_like(inside) if disc is None else disc, inside)
        return LandmarkSource(
            rgb=as_bytes(resample_photograph(photo, box, shape, 1) / np.float32(65535)),
            masks=as_bytes(np.dstack([resample_plane(one, box, shape, 1) for one in masks])),
            has_outline=disc is not None,
            disc_center=reduced(center),
            fovea=None if fovea is None else reduced(fovea),
        )

    def _augmented(self, index: int) -> Array:
        rng = np.random.default_rng([self._recipe.seed, 1, index])
        source, turn = None, index
        while source is None:  # the teacher found no disc; the first set has labels
            samples = self._data.sets[turn % len(self._data.sets)]
            source, turn = self._source(samples[int(rng.integers(len(samples)))]), 0
        side = self._side
        matrix, zoom = _view(source, side, rng)
        disc, field = np.moveaxis(warp(source.masks, matrix, side), -1, 0)
        inside = (field > 0.5) & _aperture(side, rng)
        rgb = _spoilt(warp(source.rgb, matrix, side), disc, rng)
        inputs = self._preparation.inputs(as_levels(rgb), inside, None, 1)
        labels, weights = _targets(source, matrix, disc, zoom * side)
        return np.dstack([inputs, *labels, *(weight * inside for weight in weights)]).astype(
            np.float16
        )


def _view(source: LandmarkSource, side: int, rng: Generator) -> tuple[Array, float]:
    """The field as it is, or a narrower one: round the disc, or anywhere."""
    size = np.array(source.rgb.shape[1::-1])
    kind = rng.choice(["whole", "disc", "anywhere"], p=[0.5, 0.2, 0.3])
    if kind == "whole":
        zoom, center = log_uniform(0.8, 1.15, rng), size / 2 + size.max() * rng.normal(0, 0.04, 2)
    else:
        zoom = log_uniform(1, 1.8, rng)
        center = source.disc_center if kind == "disc" else size / 2
        center = center + size.max() * rng.normal(0, 0.05 if kind == "disc" else 0.14, 2)
    turn = rng.normal(0, 0.2) if rng.random() < 0.9 else rng.uniform(0, 2 * np.pi)
    return placement(center, zoom * side / size.max(), turn, side, rng), zoom


def _aperture(side: int, rng: Generator) -> Mask:
    rows, columns = np.indices((side, side), sparse=True)
    radius = side * (0.5 if rng.random() < 0.7 else rng.uniform(0.5, 0.72))
    return np.asarray(np.hypot(rows - side / 2, columns - side / 2) < radius)


def _spoilt(rgb: Array, disc: Array, rng: Generator) -> Array:
    side = len(rgb)
    if rng.random() < 0.3:  # reflections and shadows, which look like a disc or a fovea
        rows, columns = pixel_grid(rgb)
        for _ in range(rng.integers(1, 4)):
            row, column = rng.uniform(0, side, 2).tolist()
            squares = ((rows - row) ** 2 + (columns - column) ** 2) / (
                side * log_uniform(0.02, 0.25, rng)
            ) ** 2
            spot = np.exp(-(squares ** log_uniform(1, 2.5, rng)))[..., None]
            rgb = (
                rgb * (1 - 0.8 * rng.random() * spot)
                if rng.random() < 0.6
                else rgb + 0.4 * rng.random() * spot
            )
    if rng.random() < 0.15:  # a disc that is burnt out, or hardly brighter than the retina
        rgb = rgb * (1 + rng.uniform(-0.3, 0.8) * cv2.GaussianBlur(disc, (0, 0), 1.5))[..., None]
    rgb = another_camera(rgb, 1.5, rng)
    if rng.random() < 0.15:
        grey = rgb[..., 1] if rng.random() < 0.75 else rgb[..., 1].max() - rgb[..., 1]
        rgb = np.dstack([grey] * 3)
    return rgb


def _targets(
    source: LandmarkSource, matrix: Array, disc: Array, diameter: float
) -> tuple[list[Array], list[Array]]:
    """A label and a weight for each of the network's outputs."""
    rows, columns = pixel_grid(disc)
    everywhere, nowhere = np.ones_like(disc), np.zeros_like(disc)

    def offsets(point: Array) -> tuple[Array, Array]:
        x, y = (matrix @ [*point, 1]).tolist()
        return (columns - x) / diameter, (rows - y) / diameter

    across, down = offsets(source.disc_center)
    from_disc = np.hypot(across, down)
    labels = [disc, np.exp(-0.5 * (from_disc / DISC_SIGMA) ** 2)]
    weights = [everywhere, everywhere]
    if not source.has_outline:
        labels[0] = from_disc < SURELY_DISC
        weights[0] = labels[0] | (from_disc > PERHAPS_DISC)
    if source.fovea is None:
        return [*labels, nowhere, nowhere], [*weights, nowhere, nowhere]
    from_fovea = np.hypot(*offsets(source.fovea))
    towards = matrix[:, :2] @ (source.fovea - source.disc_center)
    labels += [
        np.exp(-0.5 * (from_fovea / FOVEA_SIGMA) ** 2),
        across * towards[0] + down * towards[1] > 0,
    ]
    return labels, [*weights, everywhere, from_disc < TEMPORAL_RADIUS]
