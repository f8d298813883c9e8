"""Vessel masks."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters.files.write import encode_image
from retina_filters.fov import FieldOfView, FovLike, given_or_detected
from retina_filters.image import FloatImage, Mask, Photograph, as_photograph
from retina_filters.methods import Method, resolve
from retina_filters.model_loading import ModelLike
from retina_filters.overlay import preview
from retina_filters.quality import Quality, assess
from retina_filters.runtime import thread_count

LEAST_DENSITY = 0.005


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The result of `segment`, at the photograph's own size.

    Attributes
    ----------
    mask : (H, W) bool array
        True on vessels.
    probability : (H, W) float32 array, or None
        0 outside the field of view. Only the network gives one.
    threshold : float, or None
        `mask` is `probability > threshold`.
    fov : FieldOfView
    quality : Quality
    flags : frozenset of str
        Empty when all is well; else any of "ungradable", "not_fundus", "doubtful_fov" and
        "no_vessels". The mask is given all the same.
    """

    mask: Mask = field(repr=False)
    probability: FloatImage | None = field(repr=False)
    threshold: float | None
    fov: FieldOfView
    quality: Quality
    flags: frozenset[str]
    _photo: Photograph = field(repr=False)

    def preview(self) -> NDArray[np.uint8]:
        """The mask on its photograph, as RGB of at most 1024 pixels a side."""
        return preview(self._photo, self.mask, thread_count(None))

    def _repr_png_(self) -> bytes:
        return encode_image(self.preview(), ".png")


def segment(
    img: ArrayLike,
    method: str | Method = "unet",
    *,
    model: ModelLike | None = None,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> Segmentation:
    """Find the blood vessels in a fundus photograph.

    Parameters
    ----------
    img : (H, W), (H, W, 3) or (H, W, 4) array
        As for `enhance`.
    method : {"unet", "kmeans", "fcm", "svm", "kmeans-svm"}, or a settings object
        Such as `KMeans(clusters=2)`. All but the network are baselines, and less accurate.
    model : path or the result of `load_model`, optional
        A file from `retina-filters train`. The default is the shipped model.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given.
    threads : int, optional
    """
    settings, loaded = resolve(method, model)
    threads = thread_count(threads)
    photo = as_photograph(img)
    field_of_view = given_or_detected(fov, photo, threads)
    mask, probability, cut = settings.run(photo, field_of_view.mask, loaded, threads)
    rating = assess(photo, field_of_view, threads)
    flags = rating.flags
    if np.count_nonzero(mask) < LEAST_DENSITY * np.count_nonzero(field_of_view.mask):
        flags |= {"no_vessels"}
    return Segmentation(mask, probability, cut, field_of_view, rating, flags, photo)
