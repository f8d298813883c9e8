"""What a study scores: one of our methods, or the filter response."""

from collections.abc import Callable, Sequence
from typing import Any

from retina_filters.base.arrays import Array
from retina_filters.base.image_rule import as_photograph
from retina_filters.datasets.sample import Sample, check
from retina_filters.filters.enhance import vessel_response
from retina_filters.models.loading import Model
from retina_filters.photograph.fingerprint import is_among
from retina_filters.photograph.fov import detect_fov
from retina_filters.segmentation.segment import segment_with
from retina_filters.segmentation.segmenter import Segmenter

# From a sample, its photograph and a number of threads, to a mask or a map, and its threshold.
Predictor = Callable[[Sample, Array, int], tuple[Array, float | str | None]]


def method_predictor(segmenter: Segmenter) -> Predictor:
    """`segment` as a user calls it: it is not told the published field of view."""

    def predict(_: Sample, img: Array, threads: int) -> tuple[Array, float | str | None]:
        found = segment_with(
            segmenter, as_photograph(img), detect_fov(img, threads=threads), threads
        )
        if found.probability is None:
            return found.mask, None
        return found.probability, found.threshold

    return predict


def response_predictor(threshold: float | str) -> Predictor:
    return lambda _, img, threads: (vessel_response(img, threads=threads), threshold)


def trained_on(
    samples: Sequence[Sample],
    model: Model | None,
    threads: int,
    read_files: Callable[[Sample], Sequence[Any]] = Sample.read_files,
) -> set[str]:
    """Check the samples, and name those that the model has seen."""
    seen = set()

    def read(sample: Sample) -> None:
        img = read_files(sample)[0]
        if model and is_among(as_photograph(img), model.training_images):
            seen.add(sample.name)

    check(samples, threads, read)
    if len(seen) == len(samples):
        raise ValueError(f"the model was trained on all {len(seen)} of these photographs")
    return seen
