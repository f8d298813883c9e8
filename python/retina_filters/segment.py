"""Vessel masks."""

import os
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from retina_filters.checks import one_of
from retina_filters.fov import FieldOfView, FovLike, given_or_detected
from retina_filters.image import FloatImage, Mask, as_photograph
from retina_filters.network.model import Model, load_model
from retina_filters.network.session import predict
from retina_filters.runtime import thread_count
from retina_filters.threshold import otsu_threshold

METHODS = ("unet",)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The result of `segment`, at the photograph's own size.

    Attributes
    ----------
    mask : (H, W) bool array
        True on vessels.
    probability : (H, W) float32 array, or None
        0 outside the field of view.
    threshold : float
        `mask` is `probability > threshold`.
    fov : FieldOfView
    flags : frozenset of str
        Empty when all is well; else "doubtful_fov" or "no_vessels".
    """

    mask: Mask = field(repr=False)
    probability: FloatImage | None = field(repr=False)
    threshold: float
    fov: FieldOfView
    flags: frozenset[str]


def segment(
    img: ArrayLike,
    method: str = "unet",
    *,
    model: Model | str | os.PathLike[str] | None = None,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> Segmentation:
    """Find the blood vessels in a fundus photograph.

    Parameters
    ----------
    img : (H, W), (H, W, 3) or (H, W, 4) array
        As for `enhance`.
    method : {"unet"}
    model : path or Model, optional
        A file from `retina-filters train`. The default is the shipped model.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given.
    threads : int, optional
    """
    one_of("method", method, METHODS)
    if not isinstance(model, Model):
        model = load_model() if model is None else load_model(model)
    threads = thread_count(threads)
    photo = as_photograph(img)
    field_of_view = given_or_detected(fov, photo, threads)
    inside = field_of_view.mask

    prepared = model.preparation.prepare(photo, inside, threads)
    probability = prepared.restore(predict(model, prepared.inputs, threads), inside, threads)
    cut = (
        otsu_threshold(probability[inside]) if isinstance(model.threshold, str) else model.threshold
    )
    mask = probability > cut
    raised = {"doubtful_fov": field_of_view.status == "doubtful", "no_vessels": not mask.any()}
    flags = frozenset(name for name, is_raised in raised.items() if is_raised)
    return Segmentation(mask, probability, cut, field_of_view, flags)
