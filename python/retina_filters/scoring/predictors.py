"""What a study scores: one of our methods, the filter response, or another tool's files."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets.matching import match, pictures_in
from retina_filters.datasets.sample import Sample, check, read_same_size
from retina_filters.files.masks import read_levels, read_mask_or_map
from retina_filters.filters.enhance import vessel_response
from retina_filters.models.loading import Model
from retina_filters.photograph.fingerprint import is_among
from retina_filters.photograph.fov import detect_fov
from retina_filters.scoring.pixels import as_mask_or_map, binarise
from retina_filters.segmentation.segment import segment_with
from retina_filters.segmentation.segmenter import Segmenter

# From a sample, its photograph and a number of threads, to a mask or a map, and its threshold.
Predictor = Callable[[Sample, Array, int], tuple[Array, float | str | None]]


def method_predictor(segmenter: Segmenter, threshold: float | str | None = None) -> Predictor:
    """`segment` as a user calls it: it is not told the published field of view."""

    def predict(_: Sample, img: Array, threads: int) -> tuple[Array, float | str | None]:
        found = segment_with(
            segmenter, as_photograph(img), detect_fov(img, threads=threads), threads
        )
        if found.probability is None:
            return found.mask, None
        return found.probability, found.threshold if threshold is None else threshold

    return predict


def response_predictor(threshold: float | str) -> Predictor:
    return lambda _, img, threads: (vessel_response(img, threads=threads), threshold)


def folder_predictor(
    folder: Path, samples: Sequence[Sample], threshold: float | str | None, threads: int
) -> Predictor:
    # A tool that was run on one folder of the set knows nothing of the path above it.
    names = [sample.name for sample in samples]
    short = {Path(name).name: name for name in names}
    pictures = pictures_in(folder)
    files = match(names, pictures)
    if not files and len(short) == len(names):
        files = {short[name]: path for name, path in match(short, pictures).items()}

    def predict(sample: Sample, img: Array, _: int) -> tuple[Array, float | str | None]:
        return read_same_size(read_mask_or_map, files[sample.name], img.shape[:2]), threshold

    def read(sample: Sample) -> None:
        img, label, _ = sample.read_files()
        if sample.name in files:
            values, _ = predict(sample, img, 1)
            try:
                binarise(as_mask_or_map(values, label.shape), np.ones_like(label), threshold)
            except ValueError as error:
                raise ValueError(f"{files[sample.name]}: {error}") from error

    missing = [f"{name} has no prediction in {folder}" for name in names if name not in files]
    check(samples, threads, read, missing)
    is_large = isinstance(threshold, float) and threshold > 1
    if is_large and read_levels(files[names[0]]).dtype.kind == "u":
        raise ValueError(f"--threshold is in 0-1 units, whatever the bit depth; got {threshold}")
    return predict


def trained_on(samples: Sequence[Sample], model: Model | None, threads: int) -> set[str]:
    """Check the samples, and name those that the model has seen."""
    seen = set()

    def read(sample: Sample) -> None:
        img, _, _ = sample.read_files()
        if model and is_among(as_photograph(img), model.training_images):
            seen.add(sample.name)

    check(samples, threads, read)
    if len(seen) == len(samples):
        raise ValueError(f"the model was trained on all {len(seen)} of these photographs")
    return seen
