"""The samples that a training run is given."""

from collections.abc import Sequence
from pathlib import Path

from retina_filters.base.image_rule import as_photograph
from retina_filters.base.parallel import map_ahead
from retina_filters.base.threads import core_count
from retina_filters.datasets.anatomy import LABEL_READERS, find_anatomy_samples
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.sample import Sample, check
from retina_filters.datasets.splits import in_split, standard_split
from retina_filters.files.read import read_image
from retina_filters.models.network import VESSEL_TASK
from retina_filters.photograph.fingerprint import fingerprint, is_among


def training_samples(
    source: str, data: Path | None, preferred: str = "train", task: str = VESSEL_TASK
) -> list[Sample]:
    """From NAME or NAME:SPLIT: the preferred split, or all of a set that has no splits."""
    name, _, split = source.rpartition(":")
    if not name or not split.isalpha():
        name, split = source, ""
    samples = (
        find_samples(name, data) if task == VESSEL_TASK else find_anatomy_samples(task, name, data)
    )
    splits = {sample.columns.get("split") for sample in samples}
    if not split:
        if {"train", "test"} <= splits:
            standard_split(samples)  # refuses a patient on both sides
        split = preferred if preferred in splits else "train" if any(splits) else "all"
    samples = in_split(samples, split)
    check(samples, core_count(None), LABEL_READERS.get(task, Sample.read_files))
    return samples


def refuse_overlap(training: Sequence[Sample], validation: Sequence[Sample]) -> None:
    """Refuse validation data that shares a patient, or a photograph under any name or size."""
    if not validation:
        return
    patients = {_patient(one): one for one in training if _patient(one)}
    for held in validation:
        if twin := patients.get(_patient(held)):
            raise ValueError(
                f"patient {held.columns['patient']} is in both the training and the validation "
                f"data: {twin.image} and {held.image}. If they are two people, give them two names"
            )

    threads = core_count(None)
    known = list(map_ahead(_fingerprint, training, threads, in_flight=threads))
    for held in validation:
        photo = as_photograph(read_image(held.image))
        if is_among(photo, known):
            twin = next(a for a, b in zip(training, known, strict=True) if is_among(photo, [b]))
            raise ValueError(
                "one photograph is in both the training and the validation data: "
                f"{twin.image} and {held.image}"
            )


def _patient(sample: Sample) -> str:
    return sample.columns.get("patient", "").casefold()


def _fingerprint(sample: Sample) -> str:
    return fingerprint(as_photograph(read_image(sample.image)))
