"""Batches of patches. Each depends on the seed and its step alone, so a run resumes exactly."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import Photograph, as_photograph
from retina_filters.base.resample import resample_photograph, resample_plane
from retina_filters.datasets import Sample
from retina_filters.models.preparation import ColourPreparation, PaperPreparation, enlargement
from retina_filters.training.augment import Source, augment
from retina_filters.training.protocols import PATCHES_PER_IMAGE

Batch = tuple[Array, Array]  # inputs, and targets with a label and a weight for each pixel


class AugmentedPatches:
    """Patches from a slowly turning pool of augmented photographs. Each set has an equal share."""

    POOL = 24
    STEPS_PER_PHOTOGRAPH = 10
    CACHED = 200

    def __init__(
        self,
        sets: Sequence[Sequence[Sample]],
        preparation: ColourPreparation,
        batch: int,
        seed: int,
    ) -> None:
        self._sets, self._preparation, self._batch, self._seed = sets, preparation, batch, seed
        self._side = min(160, preparation.diameter // 32 * 16)
        self._source = functools.lru_cache(self.CACHED)(self._load)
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
        return stacked[..., :-2], stacked[..., -2:]

    def _load(self, sample: Sample) -> Source:
        img, label, mask = sample.read()
        box, shape = self._preparation.placement(mask, self._preparation.magnification)
        rgb = resample_photograph(as_photograph(img), box, shape, 1) / 65535
        planes = (rgb, resample_plane(label, box, shape, 1), resample_plane(mask, box, shape, 1))
        rgb, soft_label, soft_mask = (
            np.rint(255 * one.clip(0, 1)).astype(np.uint8) for one in planes
        )
        magnified = max(shape) / max(self._preparation.placement(mask)[1])
        return Source(rgb, soft_label, soft_mask, magnified, enlargement(box, shape))

    def _augmented(self, index: int) -> tuple[Array, Array]:
        """Inputs, label and weight as one stack of planes, and places to centre a patch on."""
        rng = np.random.default_rng([self._seed, 1, index])
        samples = self._sets[index % len(self._sets)]
        source = self._source(samples[int(rng.integers(len(samples)))])
        rgb, label, mask, enlarged = augment(source, self._preparation.diameter, rng)
        inputs = self._preparation.inputs(Photograph(rgb, False), mask, enlarged, 1)
        centres = 3 * np.argwhere(mask[::3, ::3])
        return np.dstack([inputs, label, mask]), centres if len(centres) else np.zeros((1, 2), int)


@dataclass
class PaperPatches:
    """A fixed 9,500 patches of 48×48 from each image, from inside and outside the field of view."""

    samples: Sequence[Sample]
    preparation: PaperPreparation
    batch: int
    seed: int

    PER_IMAGE = PATCHES_PER_IMAGE
    SIDE = 48

    def __post_init__(self) -> None:
        self._planes = [self._load(sample) for sample in self.samples]
        self._places = np.random.default_rng([self.seed, 0]).random((len(self), 2))
        self._order = functools.lru_cache(2)(
            lambda epoch: np.random.default_rng([self.seed, 1, epoch]).permutation(len(self))
        )

    def __len__(self) -> int:
        return self.PER_IMAGE * len(self.samples)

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
