"""Batches for the network that tells arteries from veins."""

import functools

import cv2
import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.base.resample import resample_photograph, resample_plane
from retina_filters.datasets.anatomy import read_classes
from retina_filters.datasets.sample import Sample
from retina_filters.files.read import read_image
from retina_filters.models.preparation import AnatomyPreparation
from retina_filters.models.prepared import scaled_shape
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.fov import detect_fov
from retina_filters.scoring.anatomy import classes_by
from retina_filters.training.anatomy_augment import another_camera, as_levels, placement, warp
from retina_filters.training.augment import patch_centres
from retina_filters.training.patches import PooledPatches
from retina_filters.training.randomness import log_uniform
from retina_filters.training.recipe import Recipe
from retina_filters.training.sources import TrainingData, as_bytes

SOURCE_MAGNIFICATION = 1.25


class ArteryPatches(PooledPatches):
    """Only the pixels of arteries and veins carry weight."""

    STEPS_PER_PHOTOGRAPH = 6

    def __init__(self, data: TrainingData, recipe: Recipe) -> None:
        assert isinstance(recipe.preparation, AnatomyPreparation)
        self._preparation, self._teacher = recipe.preparation, data.teacher
        self._source = functools.lru_cache(self.CACHED)(self._load)
        super().__init__(data, recipe, side=min(224, recipe.preparation.diameter // 32 * 32))

    def _load(self, sample: Sample) -> tuple[Array, Array]:
        """RGB; and artery, vein, vessel and field as four planes."""
        if sample.label is None and self._teacher:
            img = read_image(sample.image)
            classes, found = classes_by(self._teacher, img, sample.name, 1)
            vessels, inside = found.mask, found.fov.mask
        else:
            img, classes, vessels = read_classes(sample)
            inside = detect_fov(img, threads=1).mask
        extent = extent_of(inside)
        shape = scaled_shape(
            extent.box, SOURCE_MAGNIFICATION * self._preparation.diameter / extent.diameter
        )
        rgb = resample_photograph(as_photograph(img), extent.box, shape, 1) / np.float32(65535)
        masks = (classes.artery, classes.vein, vessels, inside)
        return as_bytes(rgb), as_bytes(
            np.dstack([resample_plane(one, extent.box, shape, 1) for one in masks])
        )

    def _planes(self, sample: Sample, rng: Generator) -> tuple[Array, Array]:
        rgb, masks = self._source(sample)
        # Two thirds of the field: half the work for each patch of a whole one, with room to spare.
        side = max(self._side, self._preparation.diameter * 2 // 3)
        zoom = log_uniform(0.75, 1.5, rng) / SOURCE_MAGNIFICATION
        center = np.array(rgb.shape[1::-1]) * rng.uniform(0.25, 0.75, 2)
        matrix = placement(center, zoom, rng.uniform(0, 2 * np.pi), side, rng)
        artery, vein, vessels, inside = np.moveaxis(warp(masks, matrix, side), -1, 0)
        levels = as_levels(another_camera(warp(rgb, matrix, side), 2.5, rng))
        # Masks from other models and people are wider or narrower, and lack thin vessels.
        soft = cv2.GaussianBlur(vessels, (0, 0), rng.uniform(0.3, 1))
        drawn = ((soft - rng.uniform(0, 0.25)) * rng.uniform(1, 2.2)).clip(0, 1).astype(np.float32)
        inputs = self._preparation.inputs(levels, inside > 0.5, drawn, 1)
        weight = abs(artery - vein) * (drawn > 0)
        return np.dstack([inputs, artery > vein, weight]), patch_centres(weight > 0.5, None)
