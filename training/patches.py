"""Batches of patches. Each depends on the seed and its step alone, so a run resumes exactly."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets import Sample
from retina_filters.models.field_preparation import FieldPreparation
from retina_filters.training.augment import augment
from retina_filters.training.protocols import PATCHES_PER_IMAGE
from retina_filters.training.recipe import Recipe
from retina_filters.training.sources import TrainingData, load_source

Batch: TypeAlias = tuple[Array, Array]  # inputs, and targets as the losses take them
Patches: TypeAlias = Callable[[int], Batch]  # from a step


class PooledPatches(ABC):
    """Patches from a slowly turning pool of augmented photographs. Each set has an equal share."""

    POOL = 48
    STEPS_PER_PHOTOGRAPH = 15
    CACHED = 450

    def __init__(self, data: TrainingData, recipe: Recipe, side: int) -> None:
        self._sets, self._side, self._channels = data.sets, side, recipe.preparation.channels
        self._batch, self._seed = recipe.batch, recipe.seed
        self._pool: dict[int, tuple[Array, Array]] = {}

    def __call__(self, step: int) -> Batch:
        rng = np.random.default_rng([self._seed, 0, step])
        oldest = step // self.STEPS_PER_PHOTOGRAPH
        self._pool.pop(oldest - 1, None)
        patches = []
        for index in (oldest + rng.choice(self.POOL, self._batch)).tolist():
            if index not in self._pool:
                self._pool[index] = self._augmented(index)
            planes, centres = self._pool[index]
            top, left = (rng.choice(centres) - self._side // 2).clip(0, len(planes) - self._side)
            patch = np.rot90(
                planes[top : top + self._side, left : left + self._side], int(rng.integers(4))
            )
            patches.append(patch[:: rng.choice([-1, 1])])
        stacked = np.stack(patches)
        return stacked[..., : self._channels], stacked[..., self._channels :]

    def _augmented(self, index: int) -> tuple[Array, Array]:
        rng = np.random.default_rng([self._seed, 1, index])
        samples = self._sets[index % len(self._sets)]
        return self._planes(samples[int(rng.integers(len(samples)))], rng)

    @abstractmethod
    def _planes(self, sample: Sample, rng: Generator) -> tuple[Array, Array]:
        """Inputs, label and weight as one stack of planes, and places to centre a patch on."""


class AugmentedPatches(PooledPatches):
    """For the vessel network. A batch's second half shows copies of the first, turned by 90°."""

    POOL = 160

    def __init__(self, data: TrainingData, recipe: Recipe) -> None:
        preparation = recipe.preparation
        if not isinstance(preparation, FieldPreparation):
            raise ValueError(f"this network cannot take the {preparation.kind} preparation")
        super().__init__(data, recipe, side=min(112, preparation.diameter // 32 * 16))
        self._preparation = preparation
        self._source = functools.lru_cache(self.CACHED)(
            lambda sample: load_source(sample, preparation, data.teacher, adaptive=recipe.adaptive)
        )

    def __call__(self, step: int) -> Batch:
        inputs, rest = super().__call__(step)
        copies, targets = np.split(rest, [self._channels], axis=-1)
        return (
            np.concatenate([inputs, np.rot90(copies, axes=(1, 2))], dtype=np.float32),
            np.concatenate([targets, np.rot90(targets, axes=(1, 2))], dtype=np.float32),
        )

    def _planes(self, sample: Sample, rng: Generator) -> tuple[Array, Array]:
        rgb, copy, label, mask, enlarged, centres = augment(
            self._source(sample), self._preparation.diameter, rng
        )
        inputs = [self._preparation.inputs(one, mask, enlarged, 1) for one in (rgb, copy)]
        planes = np.concatenate([*inputs, label[..., None], mask[..., None]], -1, dtype=np.float16)
        return planes, centres.astype(np.int32)


class PaperPatches:
    """A fixed 9,500 patches of 48×48 from each image, from inside and outside the field of view."""

    PER_IMAGE = PATCHES_PER_IMAGE
    SIDE = 48

    def __init__(self, data: TrainingData, recipe: Recipe) -> None:
        self.preparation, self.batch, self.seed = recipe.preparation, recipe.batch, recipe.seed
        self._planes = [self._load(sample) for sample in data.samples]
        self._places = np.random.default_rng([self.seed, 0]).random((len(self), 2))
        self._order = functools.lru_cache(2)(
            lambda epoch: np.random.default_rng([self.seed, 1, epoch]).permutation(len(self))
        )

    def __len__(self) -> int:
        return self.PER_IMAGE * len(self._planes)

    def __call__(self, step: int) -> Batch:
        patches = []
        for drawn in range(step * self.batch, (step + 1) * self.batch):
            index = self._order(drawn // len(self))[drawn % len(self)]
            planes = self._planes[index // self.PER_IMAGE]
            room = np.array(planes.shape[:2]) - self.SIDE + 1
            top, left = (self._places[index] * room).astype(int)
            patches.append(planes[top : top + self.SIDE, left : left + self.SIDE])
        stacked = np.stack(patches)
        return stacked[..., :1], stacked[..., 1:]

    def _load(self, sample: Sample) -> Array:
        img, label, mask = sample.read()
        prepared = self.preparation.prepare(as_photograph(img), mask, 1)
        if min(prepared.mask.shape) < self.SIDE:
            raise ValueError(f"{sample.name} is smaller than a {self.SIDE}×{self.SIDE} patch")
        soft = prepared.shrink(label, 1)
        return np.dstack([prepared.inputs, soft, np.ones_like(soft)])
