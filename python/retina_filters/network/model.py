"""The model file: a network with the preparation and the threshold that belong to it."""

import functools
import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from retina_filters.checks import real_number
from retina_filters.enhance import Sizes
from retina_filters.files.write import write_atomically
from retina_filters.network.prepare import ColourPreparation, PaperPreparation, Preparation

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "models" / "unet.rfmodel"
MOST_BYTES = 2**30
PREPARATIONS: dict[str, type[Preparation]] = {
    "colour": ColourPreparation,
    "paper": PaperPreparation,
}


@dataclass(frozen=True, eq=False)
class Model:
    """A trained network.

    Attributes
    ----------
    graph : bytes
        ONNX, from (1, height, width, channels) to logits. Sides are multiples of `stride`.
    weights : bytes
        The same weights as Keras orders them, in an .npz archive, for fine-tuning.
    threshold : float or "otsu"
    training_images : mapping
        From each photograph's fingerprint to its name.
    recipe : mapping
        How it was trained.
    """

    graph: bytes = field(repr=False)
    weights: bytes = field(repr=False)
    preparation: Preparation
    stride: int
    threshold: float | str
    training_images: Mapping[str, str] = field(repr=False)
    recipe: Mapping[str, Any] = field(repr=False)

    @functools.cached_property
    def graph_hash(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()

    def save(self, path: str | os.PathLike[str]) -> None:
        kind = next(name for name, cls in PREPARATIONS.items() if isinstance(self.preparation, cls))
        settings = {
            "format_version": FORMAT_VERSION,
            "method": "unet",
            "preparation": {"kind": kind} | asdict(self.preparation),
            "stride": self.stride,
            "threshold": self.threshold,
            "training_images": self.training_images,
            "recipe": self.recipe,
        }
        members = {
            "settings.json": json.dumps(settings, indent=1).encode(),
            "network.onnx": self.graph,
            "weights.npz": self.weights,
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for (
                name,
                data,
            ) in members.items():  # ZipInfo has no date, so equal models are equal files
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        write_atomically(Path(path), buffer.getvalue())


def load_model(path: str | os.PathLike[str] = SHIPPED) -> Model:
    """Read a file that `retina-filters train` wrote; by default, the shipped model."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"model must be a path or a Model; got {type(path).__name__}")
    try:
        return _parse(Path(path).read_bytes())
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is not a model file, or is damaged ({error})") from error
    except ValueError as error:
        raise ValueError(f"cannot use {path}: {error}") from error


@functools.lru_cache(maxsize=4)
def _parse(data: bytes) -> Model:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError("it unpacks to more than 1 GiB")
        settings = json.loads(archive.read("settings.json"))
        if settings["format_version"] != FORMAT_VERSION:
            raise ValueError(
                f"it has format version {settings['format_version']}, and this release reads "
                f"version {FORMAT_VERSION}; upgrade retina_filters"
            )
        preparation, threshold = settings["preparation"], settings["threshold"]
        preparation["sizes"] = Sizes(**preparation["sizes"])
        return Model(
            graph=archive.read("network.onnx"),
            weights=archive.read("weights.npz"),
            preparation=PREPARATIONS[preparation.pop("kind")](**preparation),
            stride=settings["stride"],
            threshold=threshold
            if threshold == "otsu"
            else real_number("threshold", threshold, 0, 1),
            training_images=settings["training_images"],
            recipe=settings["recipe"],
        )
