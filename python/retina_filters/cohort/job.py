"""What a run does to each photograph. A job is plain data, so any process or machine can run it."""

import functools
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from retina_filters.base.checks import check_bool, check_choice
from retina_filters.cohort.content import sha256_of
from retina_filters.cohort.entry import Entry
from retina_filters.cohort.record import settings_digest
from retina_filters.files.names import CLASSES, DISC, ENHANCED, MASK, PROBABILITY
from retina_filters.filters.sizes import PRESETS
from retina_filters.models.loading import load_for_task, model_path
from retina_filters.models.network import NetworkModel
from retina_filters.segmentation.methods import Method, UNet
from retina_filters.segmentation.segmenter import Segmenter, bind

ANATOMY_OUTPUTS = frozenset([CLASSES, DISC])


class AnatomyModel(NamedTuple):
    """A network for landmarks or arteries. With no path it is the shipped one."""

    task: str
    path: Path | None
    sha256: str

    def load(self) -> NetworkModel:
        network, sha256 = load_for_task(self.task, self.path)
        _check_unchanged(self.path, sha256, self.sha256)
        return network


@dataclass(frozen=True)
class Job:
    """`settings` are those that all rows of a folder must share. Only `segment` has a `method`."""

    settings: dict[str, Any]
    method: Method | None = None
    model: Path | None = None
    outputs: frozenset[str] = frozenset()  # the suffixes of the optional files that are wanted
    anatomy: Mapping[str, AnatomyModel] = field(default_factory=dict)  # by task

    @property
    def command(self) -> str:
        return str(self.settings["command"])

    @property
    def suffixes(self) -> frozenset[str]:
        """Of all the files that it writes."""
        return self.outputs if self.command == "enhance" else self.outputs | {MASK}

    @functools.cached_property
    def settings_hash(self) -> str:
        return settings_digest(self.settings)

    def segmenter(self) -> Segmenter:
        if self.method is None:
            raise ValueError(
                "it has no mask; name one in a manifest's mask column, or with --masks"
            )
        segmenter = bind(self.method, self.model)
        _check_unchanged(self.model, segmenter.model_sha256, self.settings["model_sha256"])
        return segmenter

    def has_anatomy(self, entry: Entry) -> bool:
        """Anatomy that an earlier run found must not go out of date."""
        return not (
            ANATOMY_OUTPUTS.isdisjoint(self.outputs) and ANATOMY_OUTPUTS.isdisjoint(entry["files"])
        )


def _check_unchanged(path: Path | None, sha256: str | None, expected: str | None) -> None:
    if sha256 != expected:
        raise ValueError(f"{path or 'the shipped file'} is not the model that this run began with")


def with_anatomy_models(job: Job, paths: Mapping[str, str | os.PathLike[str] | None]) -> Job:
    models = {}
    for task, given in paths.items():
        path = None if given is None else Path(given).absolute()
        if path:
            load_for_task(task, path)  # so that a wrong file is refused before any work
        models[task] = AnatomyModel(task, path, sha256_of(str(model_path(path, task))))
    return replace(job, anatomy=models)


def segment_job(
    method: str | Method, model: str | os.PathLike[str] | None, outputs: frozenset[str]
) -> Job:
    path = None if model is None else Path(model).absolute()
    segmenter = bind(method, path)
    if PROBABILITY in outputs and not isinstance(segmenter.method, UNet):
        raise ValueError("only the network gives probabilities")
    settings = {
        "command": "segment",
        "method": type(segmenter.method).__name__,
        **asdict(segmenter.method),
        "model_sha256": segmenter.model_sha256,
    }
    return Job(settings, segmenter.method, path, outputs)


def measure_job(outputs: frozenset[str]) -> Job:
    return Job({"command": "measure"}, outputs=outputs)


def enhance_job(preset: str | None, bright_vessels: bool) -> Job:
    if preset is not None:
        check_choice("preset", preset, PRESETS)
    bright_vessels = check_bool("bright_vessels", bright_vessels)
    settings = {"command": "enhance", "preset": preset, "bright_vessels": bright_vessels}
    return Job(settings, outputs=frozenset([ENHANCED]))
