"""A method bound to the model that it runs with."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from retina_filters.base.arrays import Mask
from retina_filters.base.checks import check_choice
from retina_filters.base.image_rule import Photograph
from retina_filters.models.loading import Model, ModelLike, load_as
from retina_filters.models.network import VESSEL_OUTPUT, VESSEL_TASK, NetworkModel
from retina_filters.models.svm import SvmModel
from retina_filters.segmentation.methods import METHODS, Found, KMeans, Method, UNet


@dataclass(frozen=True)
class Segmenter:
    """`model_sha256` is known where the model came from a file."""

    method: Method
    find: Callable[[Photograph, Mask, int], Found]
    model: Model | None = None
    model_sha256: str | None = None


def bind(
    method: str | Method, model: ModelLike | None = None, threshold: float | str | None = None
) -> Segmenter:
    """By default the model is the shipped one, with its own threshold. A mismatch is an error."""
    settings = (
        method if isinstance(method, Method) else METHODS[check_choice("method", method, METHODS)]
    )
    if threshold is not None:
        if not isinstance(settings, UNet):
            raise ValueError(f"method {method!r} takes no threshold; got {threshold!r}")
        settings = UNet(threshold=threshold)
    if isinstance(settings, KMeans):
        if model is not None:
            raise ValueError(f"method {method!r} takes no model; got {model!r}")
        return Segmenter(settings, settings.run)
    if isinstance(settings, UNet):
        network, digest = load_as(NetworkModel, model, f"method {method!r}")
        if network.task != VESSEL_TASK or VESSEL_OUTPUT not in network.outputs:
            raise ValueError(f"method {method!r} needs a vessel model; got one for {network.task}")
        return Segmenter(settings, functools.partial(settings.run, network), network, digest)
    svm, digest = load_as(SvmModel, model, f"method {method!r}")
    return Segmenter(settings, functools.partial(settings.run, svm), svm, digest)
