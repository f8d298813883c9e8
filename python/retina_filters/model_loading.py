"""Finds and reads model files."""

import functools
import os
from pathlib import Path
from typing import TypeAlias

from retina_filters.classical.svm import SvmModel
from retina_filters.model_file import unpack_model_file
from retina_filters.network.model import NetworkModel

Model: TypeAlias = NetworkModel | SvmModel
ModelPath: TypeAlias = str | os.PathLike[str]
ModelLike: TypeAlias = Model | ModelPath
MODEL_KINDS: dict[str, type[Model]] = {"unet": NetworkModel, "svm": SvmModel}


def model_path(path: ModelPath | None, kind: str = "unet") -> Path:
    """`path`, or else the shipped model of that kind."""
    if not isinstance(path, str | os.PathLike | None):
        raise TypeError(f"model must be a path or a loaded model; got {type(path).__name__}")
    return Path(__file__).parent / "models" / f"{kind}.rfmodel" if path is None else Path(path)


def load_model(path: ModelPath | None = None) -> Model:
    """Read a file that `retina-filters train` wrote; by default, the shipped network."""
    return load_with_hash(model_path(path))[0]


def load_with_hash(path: Path) -> tuple[Model, str]:
    """A model, and the SHA-256 of the very bytes that it came from."""
    data = path.read_bytes()
    try:
        return _parse(data)
    except MemoryError:
        raise
    except Exception as error:  # ZIP, its codecs and JSON each have exceptions of their own
        if type(error) is ValueError:
            raise ValueError(f"cannot use {path}: {error}") from error
        raise ValueError(f"{path} is not a model file, or is damaged ({error})") from error


@functools.lru_cache(maxsize=4)
def _parse(data: bytes) -> tuple[Model, str]:
    import hashlib

    settings, members = unpack_model_file(data)
    model = MODEL_KINDS[settings["method"]].from_parts(settings, members)
    return model, hashlib.sha256(data).hexdigest()
