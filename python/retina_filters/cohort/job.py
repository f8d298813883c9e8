"""What a run does to each photograph. A job is plain data, so any process or machine can run it."""

import functools
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from retina_filters import __version__
from retina_filters.base.checks import check_bool, check_choice
from retina_filters.cohort.entry import Entry
from retina_filters.cohort.layers import ANATOMY_LAYERS
from retina_filters.cohort.record import model_hashes
from retina_filters.eye.examine import EXAMINE_VERSION
from retina_filters.files.content import digest, sha256_of
from retina_filters.files.names import ENHANCED, MASK, PROBABILITY
from retina_filters.filters.sizes import PRESETS
from retina_filters.measurement.traits import TRAITS_VERSION
from retina_filters.models.loading import Model, load_for_task, model_path
from retina_filters.models.network import NetworkModel
from retina_filters.segmentation.methods import Method, UNet
from retina_filters.segmentation.segmenter import bind


class AnatomyModel(NamedTuple):
    """A network for landmarks or arteries. With no path it is the shipped one."""

    task: str
    path: Path | None
    sha256: str

    def load(self) -> NetworkModel:
        with _as_the_run_began(self.path):
            network, sha256 = load_for_task(self.task, self.path)
            _check_hash(sha256, self.sha256)
        return network


@dataclass(frozen=True)
class Job:
    """`settings` are those that all rows of a folder must share. Only `segment` has a `method`."""

    command: str
    settings: dict[str, Any]
    outputs: frozenset[str]  # the suffixes of the files that are wanted
    method: Method | None = None
    model: Path | None = None
    anatomy: Mapping[str, AnatomyModel] = field(default_factory=dict)  # by task

    @property
    def anatomy_hashes(self) -> dict[str, str]:
        return {task: model.sha256 for task, model in self.anatomy.items()}

    @functools.cached_property
    def model_hashes(self) -> dict[str, str]:
        return model_hashes(self.settings, self.anatomy_hashes)

    def vessel_model(self) -> Model | None:
        assert self.method is not None
        with _as_the_run_began(self.model):
            segmenter = bind(self.method, self.model)
            _check_hash(segmenter.model_sha256, self.settings["model_sha256"])
        return segmenter.model

    def has_anatomy(self, entry: Entry) -> bool:
        """Return True if anatomy is asked for, or an earlier run wrote it."""
        return any(suffix in self.outputs or suffix in entry["files"] for suffix in ANATOMY_LAYERS)

    def row_key(self, entry: Entry) -> str:
        """Hash all that a row depends on: the photograph, its layers, the settings and versions."""
        stated = entry["stated"]
        key = f"{self._versions} {entry['sha256']} {stated.get('side')} {stated.get('fovea')}"
        for suffix, file in sorted(entry["files"].items()):
            key += f" {suffix} {file['hash']}"
        for suffix, given in sorted(entry["given"].items()):
            key += f" given{suffix} {given['hash']}"
        return digest(key.encode())

    @functools.cached_property
    def _versions(self) -> str:
        return f"{EXAMINE_VERSION} {TRAITS_VERSION} {sorted(self.model_hashes.items())}"

    def narrow_key(self, entry: Entry) -> str:
        """Hash all that `row_key` does, and the command too, for a result that only it gives."""
        paths = [given["path"] for given in entry["given"].values()]
        parts = (self.row_key(entry), entry["stamp"], paths, self.command, sorted(self.outputs))
        return digest(ascii((*parts, __version__)).encode())


@contextmanager
def _as_the_run_began(model: Path | None) -> Iterator[None]:
    """A model that changes during a run is no fault of the row's, which must be tried again."""
    try:
        yield
    except ValueError as error:
        name = model or "the shipped file"
        raise OSError(f"{name} is not the model that this run began with: {error}") from error


def _check_hash(sha256: str | None, expected: str | None) -> None:
    if sha256 != expected:
        raise ValueError("it has another hash")


def anatomy_model(task: str, given: str | os.PathLike[str] | None) -> AnatomyModel:
    path = None if given is None else Path(given).absolute()
    if path:
        load_for_task(task, path)  # so that a wrong file is refused before any work
    return AnatomyModel(task, path, sha256_of(str(model_path(path, task))))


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
    return Job("segment", settings, outputs | {MASK}, segmenter.method, path)


def measure_job(outputs: frozenset[str]) -> Job:
    return Job("measure", {"command": "measure"}, outputs | {MASK})


def enhance_job(preset: str | None, bright_vessels: bool) -> Job:
    if preset is not None:
        check_choice("preset", preset, PRESETS)
    bright_vessels = check_bool("bright_vessels", bright_vessels)
    settings = {"command": "enhance", "preset": preset, "bright_vessels": bright_vessels}
    return Job("enhance", settings, frozenset([ENHANCED]))
