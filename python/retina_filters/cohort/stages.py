"""The stages of the work on a photograph, and when each has to run.

A stage is current while its version and its inputs' hashes are those in the entry, and its file is
there. Telling that needs no pixels, so resuming is quick.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from retina_filters.cohort import products
from retina_filters.cohort.content import DIGEST_LENGTH, digest
from retina_filters.cohort.entry import GIVEN, Entry, StageRecord, hash_seen, is_users
from retina_filters.cohort.job import Job
from retina_filters.cohort.products import Product
from retina_filters.cohort.subject import Subject, given_vessels
from retina_filters.files.names import CLASSES, DISC, ENHANCED, MASK, OVERLAY, PROBABILITY, SEGMENTS
from retina_filters.measurement.traits import TRAITS_VERSION
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.photograph.fov import FOV_VERSION
from retina_filters.photograph.quality import QUALITY_VERSION
from retina_filters.segmentation.methods import UNet

Hashes: TypeAlias = list[str]


class Stage(NamedTuple):
    name: str
    version: int
    inputs: Callable[[Job, Entry], Hashes | None]  # None where the stage has nothing to do
    run: Callable[[Subject], Product]
    suffix: str = ""


def next_stage(job: Job, entry: Entry) -> Stage | None:
    """The first that is not current."""
    for stage in ENHANCE_STAGES if job.command == "enhance" else VESSEL_STAGES:
        inputs = stage.inputs(job, entry)
        if inputs is None:
            continue
        record = entry["stages"].get(stage.name)
        if not record or record["version"] != stage.version or not _agree(record["inputs"], inputs):
            return stage
        if stage.suffix and stage.suffix not in entry["files"]:
            return stage
    return None


def run_stages(subject: Subject) -> None:
    """Bring the subject's entry up to date, and fill its outputs."""
    job, entry = subject.job, subject.entry
    _ = subject.picture  # reading it checks its hash, on which all stages depend
    while stage := next_stage(job, entry):
        inputs, product = stage.inputs(job, entry), stage.run(subject)
        if stage.suffix:
            subject.outputs[stage.suffix] = product.file
            entry["written"][stage.suffix] = digest(product.file)
            entry["files"][stage.suffix] = {"hash": entry["written"][stage.suffix], "stamp": []}
        entry["stages"][stage.name] = StageRecord(
            version=stage.version,
            inputs=inputs or [],
            output=product.output or (entry["written"][stage.suffix] if stage.suffix else ""),
            values=dict(product.values),
        )


def _agree(recorded: Sequence[str | None], inputs: Hashes) -> bool:
    if recorded == inputs:
        return True
    return len(recorded) == len(inputs) and all(
        before in (None, now) for before, now in zip(recorded, inputs, strict=True)
    )


def _of(*stages: str) -> Callable[[Job, Entry], Hashes]:
    """The photograph, and the outputs of these stages."""

    def inputs(_: Job, entry: Entry) -> Hashes:
        records = entry["stages"]
        return [entry["sha256"][:DIGEST_LENGTH], *[records[name]["output"] for name in stages]]

    return inputs


def _optional(
    suffix: str, inputs: Callable[[Job, Entry], Hashes | None]
) -> Callable[[Job, Entry], Hashes | None]:
    """A file that was asked for; or that an earlier run wrote, as it must not go out of date."""

    def inputs_if_wanted(job: Job, entry: Entry) -> Hashes | None:
        is_wanted = suffix in job.outputs or suffix in entry["files"]
        return inputs(job, entry) if is_wanted and not is_users(entry, suffix) else None

    return inputs_if_wanted


_of_photograph, _of_field, _of_mask = _of(), _of("fov"), _of("fov", "mask")
_of_rated_field, _of_rated_mask = _of("fov", "quality"), _of("fov", "mask", "quality")


def _model_inputs(job: Job, entry: Entry) -> Hashes | None:
    return [*_of_field(job, entry), job.settings_hash] if isinstance(job.method, UNet) else None


def _segmentation_inputs(job: Job, entry: Entry) -> Hashes | None:
    if is_users(entry, MASK):
        return None
    if given := given_vessels(job, entry):
        return [GIVEN, hash_seen(entry, GIVEN + given)]
    if job.method:
        return [*_of_field(job, entry), job.settings_hash]
    return None if MASK in entry["files"] else [GIVEN, *_of_photograph(job, entry)]


def _mask_inputs(job: Job, entry: Entry) -> Hashes:
    origin = entry["stages"].get("segmentation")
    made_from = origin["inputs"][-1] or "" if origin else ""
    return [hash_seen(entry, MASK), hash_seen(entry, GIVEN + given_vessels(job, entry)), made_from]


def _landmark_inputs(job: Job, entry: Entry) -> Hashes | None:
    if not job.has_anatomy(entry):
        return None
    return [*_of_rated_field(job, entry), job.anatomy[LANDMARK_TASK].sha256[:DIGEST_LENGTH]]


def _anatomy_inputs(
    suffix: str, task: str, of_model: Callable[[Job, Entry], Hashes]
) -> Callable[[Job, Entry], Hashes | None]:
    def inputs(job: Job, entry: Entry) -> Hashes | None:
        if not job.has_anatomy(entry) or is_users(entry, suffix):
            return None
        if suffix in entry["given"]:
            return [GIVEN, hash_seen(entry, GIVEN + suffix)]
        return [*of_model(job, entry), job.anatomy[task].sha256[:DIGEST_LENGTH]]

    return inputs


def _of_all(job: Job, entry: Entry) -> Hashes:
    """Everything that is measured."""
    inputs = _of_rated_mask(job, entry)
    if job.has_anatomy(entry):
        inputs += [hash_seen(entry, key) for key in (CLASSES, DISC, GIVEN + CLASSES, GIVEN + DISC)]
    return inputs


_FOV = Stage("fov", FOV_VERSION, _of_photograph, products.field_of_view)
VESSEL_STAGES = (
    _FOV,
    Stage("segmentation", 1, _segmentation_inputs, products.segmentation, MASK),
    Stage("mask", 1, _mask_inputs, products.mask_in_use),
    Stage("quality", QUALITY_VERSION, _of_mask, products.rating),
    Stage("landmarks", 1, _landmark_inputs, products.landmarks),
    Stage("disc", 1, _anatomy_inputs(DISC, LANDMARK_TASK, _of_rated_field), products.disc, DISC),
    Stage(
        "av", 1, _anatomy_inputs(CLASSES, ARTERY_TASK, _of_rated_mask), products.classes, CLASSES
    ),
    Stage("measurements", TRAITS_VERSION, _of_all, products.measurements),
    Stage("overlay", 1, _optional(OVERLAY, _of_all), products.overlay, OVERLAY),
    Stage(
        "probability", 1, _optional(PROBABILITY, _model_inputs), products.probability, PROBABILITY
    ),
    Stage(
        "segments",
        TRAITS_VERSION,
        _optional(SEGMENTS, _of_rated_mask),
        products.segments,
        SEGMENTS,
    ),
)
ENHANCE_STAGES = (
    _FOV,
    Stage("quality", QUALITY_VERSION, _of_field, products.rating),
    Stage("enhanced", 1, _optional(ENHANCED, _of_field), products.enhanced, ENHANCED),
)
