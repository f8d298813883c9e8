"""The samples that a training run is given."""

from collections.abc import Sequence
from pathlib import Path

from retina_filters.base.threads import core_count
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.sample import Sample, check
from retina_filters.datasets.splits import in_split, standard_split


def training_samples(source: str, data: Path | None, preferred: str = "train") -> list[Sample]:
    """From NAME or NAME:SPLIT: the preferred split, or all of a set that has no splits."""
    name, _, split = source.rpartition(":")
    if not name or not split.isalpha():
        name, split = source, ""
    samples = find_samples(name, data)
    splits = {sample.columns.get("split") for sample in samples}
    if not split:
        if {"train", "test"} <= splits:
            standard_split(samples)  # refuses a patient on both sides
        split = preferred if preferred in splits else "train" if any(splits) else "all"
    samples = in_split(samples, split)
    check(samples, core_count(None))
    return samples


def refuse_overlap(training: Sequence[Sample], validation: Sequence[Sample]) -> None:
    if both := {one.image for one in validation} & {one.image for one in training}:
        raise ValueError(f"{min(both)} is in both the training and the validation data")
