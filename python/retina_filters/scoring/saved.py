"""Another tool's masks or maps, from a folder."""

import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retina_filters.base.arrays import Array, Shape, whole
from retina_filters.base.image_rule import as_plane
from retina_filters.base.resample import resample_plane
from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import Sample, check
from retina_filters.files.masks import read_mask_or_map
from retina_filters.scoring.pixels import as_mask_or_map, binarise, evaluate

ASPECT_TOLERANCE = 0.02
MIN_ALIGNED_F1 = 0.3  # misplaced vessels score about their density


class SavedPredictions:
    """A predictor. `missing` are the samples that it has no file for.

    `resized` names the predictions of another size, once `check` has read them.
    """

    def __init__(
        self, folder: Path, samples: Sequence[Sample], threshold: float | str | None
    ) -> None:
        self._threshold = threshold
        self._files = _find_files(folder, [sample.name for sample in samples])
        self.samples = [sample for sample in samples if sample.name in self._files]
        self.missing = [sample for sample in samples if sample.name not in self._files]
        self.resized: list[str] = []
        if not self.samples:
            raise ValueError(f"{samples[0].name} has no prediction in {folder}, nor has any other")

    def __call__(
        self, sample: Sample, img: Array, threads: int
    ) -> tuple[Array, float | str | None]:
        return _resized(self._read(sample), (img.shape[0], img.shape[1]), threads), self._threshold

    def check(self, threads: int) -> None:
        stretched_scores = []

        def read(sample: Sample) -> None:
            _, label, _ = sample.read_files()
            values = self._read(sample)
            if values.shape == label.shape:
                return
            self.resized.append(sample.name)
            aspect = values.shape[0] / values.shape[1] * label.shape[1] / label.shape[0]
            if abs(aspect - 1) > ASPECT_TOLERANCE:
                stretched = _resized(values, (label.shape[0], label.shape[1]), 1)
                scores = evaluate(stretched, label, fov=None, threshold=self._threshold)
                stretched_scores.append(np.nan_to_num(scores.f1))

        check(self.samples, threads, read)
        # Some tools squash the frame and others crop it. Only the first can be undone.
        if stretched_scores and statistics.median(stretched_scores) < MIN_ALIGNED_F1:
            raise ValueError(
                f"size mismatch: {len(stretched_scores)} prediction(s) have other proportions than "
                "their photographs, and do not line up when stretched. Are they cropped or padded?"
            )

    def _read(self, sample: Sample) -> Array:
        path = self._files[sample.name]
        levels = _read_array(path) if path.suffix == ".npy" else read_mask_or_map(path)
        try:
            is_large = isinstance(self._threshold, float) and self._threshold > 1
            if is_large and levels.dtype.kind != "f":
                raise ValueError(
                    f"--threshold is in 0-1 units, whatever the bit depth; got {self._threshold}"
                )
            values = as_mask_or_map(levels, as_plane(levels, "prediction").shape)
            binarise(values, np.ones(values.shape, bool), self._threshold)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from error
        return values


def _find_files(folder: Path, names: Sequence[str]) -> dict[str, Path]:
    """A picture comes before an array of the same name."""
    arrays = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.npy"))}
    kinds = (arrays, pictures_in(folder))
    found = {name: path for files in kinds for name, path in match(names, files).items()}
    # A tool that was run on one folder of the set knows nothing of the path above it.
    short = {Path(name).name: name for name in names}
    if found or len(short) < len(names):
        return found
    return {short[name]: path for files in kinds for name, path in match(short, files).items()}


def _read_array(path: Path) -> Array:
    """Without the axes of length 1 that networks keep for batches and channels."""
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r")).squeeze()
    except ValueError as error:
        raise ValueError(f"cannot read {path} as an array: {error}") from error


def _resized(values: Array, shape: Shape, threads: int) -> Array:
    if values.shape == shape:
        return values
    plane = resample_plane(np.ascontiguousarray(values), whole(values), shape, threads)
    if values.dtype == np.bool_:
        return plane > 0.5
    return np.asarray(plane.clip(values.min(), values.max()))
