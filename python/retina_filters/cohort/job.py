"""What a run does to each photograph. A job is plain data, so any process or machine can run it."""

import functools
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from retina_filters.base.checks import check_bool, check_choice
from retina_filters.cohort.record import settings_digest
from retina_filters.files.names import ENHANCED, MASK, PROBABILITY
from retina_filters.filters.sizes import PRESETS
from retina_filters.segmentation.methods import Method, UNet
from retina_filters.segmentation.segmenter import Segmenter, bind


@dataclass(frozen=True)
class Job:
    """`settings` are those that all rows of a folder must share. Only `segment` has a `method`."""

    settings: dict[str, Any]
    method: Method | None = None
    model: Path | None = None
    outputs: frozenset[str] = frozenset()  # the suffixes of the optional files that are wanted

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
        if segmenter.model_sha256 != self.settings["model_sha256"]:
            raise ValueError(
                f"{self.model or 'the shipped file'} is not the model that this run began with"
            )
        return segmenter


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
