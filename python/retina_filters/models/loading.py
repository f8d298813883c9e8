"""Finds and reads model files."""

import functools
import os
from pathlib import Path
from typing import TypeAlias, TypeVar

from retina_filters.models.archive import MAX_UNPACKED_BYTES, unpack_model_file
from retina_filters.models.network import TASK_OUTPUTS, VESSEL_TASK, NetworkModel
from retina_filters.models.quantised import core_network
from retina_filters.models.runtime import check_graph
from retina_filters.models.svm import SvmModel

Model: TypeAlias = NetworkModel | SvmModel
ModelPath: TypeAlias = str | os.PathLike[str]
ModelLike: TypeAlias = Model | ModelPath
MODEL_KINDS: dict[str, type[Model]] = {"unet": NetworkModel, "svm": SvmModel}
Kind = TypeVar("Kind", NetworkModel, SvmModel)


def model_path(path: ModelPath | None, kind: str = "unet") -> Path:
    """`path`, or else the shipped model of that kind."""
    if not isinstance(path, str | os.PathLike | None):
        raise TypeError(f"model must be a path or a loaded model; got {type(path).__name__}")
    return Path(__file__).with_name(f"{kind}.rfmodel") if path is None else Path(path)


def load_model(path: ModelPath | None = None) -> Model:
    """Read a file that `retina-filters train` wrote; by default, the shipped network.

    Parameters
    ----------
    path : str or path, optional
        A `.rfmodel` file.

    Returns
    -------
    model
        To pass as `model` to `segment` or `locate`, which then need not read the file again.

    Examples
    --------
    >>> import retina_filters as rf
    >>> model = rf.load_model()
    >>> rf.segment(rf.datasets.sample_photograph(), model=model).mask.shape
    (1411, 1411)
    """
    return _load_with_hash(model_path(path))[0]


def load_as(kind: type[Kind], model: ModelLike | None, user: str) -> tuple[Kind, str | None]:
    """The given or the shipped model, which `user` needs to be of that kind, and its hash."""
    name = next(name for name, known in MODEL_KINDS.items() if known is kind)
    loaded, digest = (
        (model, None) if isinstance(model, Model) else _load_with_hash(model_path(model, name))
    )
    if not isinstance(loaded, kind):
        raise ValueError(f"{user} needs a {name} model; got a {type(loaded).__name__}")
    return loaded, digest


def load_for_task(task: str, model: ModelLike | None) -> tuple[NetworkModel, str | None]:
    """The given or the shipped network for a task, and its hash."""
    if model is None and task != VESSEL_TASK:
        model = model_path(None, task)
    network, digest = load_as(NetworkModel, model, f"the task {task}")
    if (network.task, network.outputs) != (task, TASK_OUTPUTS[task]):
        raise ValueError(f"the task {task} needs a model of its own; got one for {network.task}")
    return network, digest


def _load_with_hash(path: Path) -> tuple[Model, str]:
    """A model, and the SHA-256 of the very bytes that it came from."""
    return _load_shipped(path) if path.parent == Path(__file__).parent else _load_users(path)


@functools.cache
def _load_shipped(path: Path) -> tuple[Model, str]:
    return _parse(path.read_bytes(), is_shipped=True)


def _load_users(path: Path) -> tuple[Model, str]:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise ValueError(f"cannot use {path}: it is larger than 1 GiB")
    data = path.read_bytes()
    try:
        return _parse(data, is_shipped=False)
    except MemoryError:
        raise
    except Exception as error:  # ZIP, its codecs and JSON each have exceptions of their own
        if type(error) is ValueError:
            raise ValueError(f"cannot use {path}: {error}") from error
        raise ValueError(f"{path} is not a model file, or is damaged ({error})") from error


@functools.lru_cache(maxsize=6)
def _parse(data: bytes, *, is_shipped: bool) -> tuple[Model, str]:
    import hashlib

    settings, members = unpack_model_file(data)
    model = MODEL_KINDS[settings["method"]].from_parts(settings, members)
    if isinstance(model, NetworkModel) and not is_shipped:
        check_graph(model.graph, model.preparation.channels, len(model.outputs), model.stride)
        if model.quantised:
            network = core_network(model.quantised)
            if (network.input_channels, network.outputs) != (
                model.preparation.channels,
                len(model.outputs),
            ):
                raise ValueError("its 8-bit network does not fit its settings")
    return model, hashlib.sha256(data).hexdigest()
