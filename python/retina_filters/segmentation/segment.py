"""Vessel masks."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.image_rule import Photograph, as_photograph
from retina_filters.base.threads import thread_count
from retina_filters.files.write import encode_image
from retina_filters.models.loading import ModelLike
from retina_filters.photograph.drawing import preview
from retina_filters.photograph.fov import FieldOfView, FovLike, given_or_detected
from retina_filters.photograph.quality import Quality, assess
from retina_filters.segmentation.methods import Method
from retina_filters.segmentation.segmenter import Segmenter, bind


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
    segmenter, threads, photo = bind(method, model), thread_count(threads), as_photograph(img)
    return segment_with(segmenter, photo, given_or_detected(fov, photo, threads), threads)


def segment_with(
    segmenter: Segmenter, photo: Photograph, field_of_view: FieldOfView, threads: int
) -> Segmentation:
    mask, probability, cut = segmenter.find(photo, field_of_view.mask, threads)
    rating = assess(photo, field_of_view, mask, threads)
    return Segmentation(mask, probability, cut, field_of_view, rating, rating.flags, photo)


def with_mask(
    photo: Photograph, field_of_view: FieldOfView, mask: Mask, threads: int
) -> Segmentation:
    """A mask from elsewhere, as a result of ours."""
    vessels = mask & field_of_view.mask
    rating = assess(photo, field_of_view, vessels, threads)
    return Segmentation(vessels, None, None, field_of_view, rating, rating.flags, photo)
