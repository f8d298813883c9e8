"""Vessel masks."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.files.write import encode_image
from retina_filters.models.loading import ModelLike
from retina_filters.photograph.drawing import preview
from retina_filters.photograph.field import Field, field_of
from retina_filters.photograph.fov import FieldOfView, FovLike, given_or_detected
from retina_filters.photograph.quality import Quality, assess
from retina_filters.segmentation.methods import Found, Method
from retina_filters.segmentation.segmenter import Segmenter, bind

# A given mask that covers this share of the detected field of view, by its status, corrects it.
MIN_SHARE_OF_FIELD = {"ok": 0.95, "doubtful": 0.5, "no_border": 1}


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The result of `segment`, at the photograph's own size.

    A notebook shows it as an overlay. Pickled or copied, it leaves the photograph behind.

    Attributes
    ----------
    mask : (H, W) bool array
        True on vessels.
    probability : (H, W) float32 array, or None
        0 outside the field of view. Only the network gives one. It is raised along the bridges
        between pieces, and lowered to the threshold on dropped specks.
    threshold : float, or None
        `mask` is `probability > threshold`.
    fov : FieldOfView
        The region that was segmented.
    quality : Quality
        The photograph's rating, by this mask.
    flags : frozenset of str
        Empty when all is well; else those of `quality`, and "unknown_scale" for a crop whose
        scale was not found. The mask is given all the same.
    bright_vessels : bool
        True where the vessels are brighter than their ground, as in an angiogram.
    """

    mask: Mask = field(repr=False)
    probability: FloatImage | None = field(repr=False)
    threshold: float | None
    fov: FieldOfView
    quality: Quality
    flags: frozenset[str]
    _photo: Photograph | None = field(repr=False)
    bright_vessels: bool = False

    def preview(self, img: ImageLike | None = None) -> NDArray[np.uint8]:
        """Draw the mask on its photograph.

        Parameters
        ----------
        img : array or path, optional
            The photograph. Only a result that was pickled or copied needs it.

        Returns
        -------
        (h, w, 3) uint8 array
            RGB, of at most 1024 pixels a side.
        """
        return preview(self._backdrop(img), self.mask, thread_count(None))

    def _backdrop(self, img: ImageLike | None) -> Photograph:
        photo = self._photo if img is None else given_photograph(img)
        if photo is None:
            raise ValueError("a pickled or copied result has no photograph; call preview(img)")
        if photo.shape != self.mask.shape:
            raise ValueError(f"img must have the mask's shape {self.mask.shape}; got {photo.shape}")
        return photo

    def _repr_png_(self) -> bytes | None:
        return None if self._photo is None else encode_image(self.preview(), ".png")

    def __getstate__(self) -> dict[str, Any]:
        # A photograph of a retina can identify a person, and results get shared.
        return vars(self) | {"_photo": None}


def segment(
    img: ImageLike,
    method: str | Method = "unet",
    *,
    model: ModelLike | None = None,
    fov: FovLike | None = None,
    threshold: float | str | None = None,
    threads: int | None = None,
) -> Segmentation:
    """Find the blood vessels in a fundus photograph.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    method : {"unet", "kmeans", "fcm", "svm", "kmeans-svm"}, or a settings object
        Such as `KMeans(clusters=2)`. All but the network are baselines, and less accurate.
    model : path or the result of `load_model`, optional
        A file from `retina-filters train`. The default is the shipped model.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given. A mask picks a region of the photograph, which is segmented as a
        whole. A `FieldOfView` replaces the detected one.
    threshold : float or "otsu", optional
        For the network, in place of its model's. A lower one finds more vessels, and wider ones.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Segmentation
        The mask and its probabilities. Check `flags` before you trust them.

    Examples
    --------
    >>> import retina_filters as rf
    >>> found = rf.segment(rf.datasets.sample_photograph())
    >>> found.mask.shape, found.flags
    ((1411, 1411), frozenset())
    """
    segmenter = bind(method, model, threshold)
    threads, photo = thread_count(threads), given_photograph(img)
    given = given_or_detected(fov, photo, threads)
    if fov is None or isinstance(fov, FieldOfView):
        return segment_with(segmenter, photo, given, threads)
    whole_field = _field_around(given, photo, threads)
    return _cut_to(given, segment_with(segmenter, photo, whole_field, threads))


def segment_with(
    segmenter: Segmenter, photo: Photograph, field_of_view: FieldOfView, threads: int
) -> Segmentation:
    found = segmenter.find(photo, field_of_view.mask, threads)
    field = field_of(field_of_view.mask, photo, found.mask)
    return rated(found, photo, field_of_view, field, threads)


def rated(
    found: Found, photo: Photograph, field_of_view: FieldOfView, field: Field, threads: int
) -> Segmentation:
    """Rate the photograph by vessels from any source."""
    rating = assess(photo, field_of_view, field, found.mask, threads)
    return Segmentation(
        mask=found.mask,
        probability=found.probability,
        threshold=found.threshold,
        fov=field_of_view,
        quality=rating,
        flags=found.flags | rating.flags,
        _photo=photo,
        bright_vessels=field.bright_vessels,
    )


def _field_around(region: FieldOfView, photo: Photograph, threads: int) -> FieldOfView:
    """The field of view that a region lies in. A region that is nearly all of it is that field."""
    detected = given_or_detected(None, photo, threads)
    both = detected.mask | region.mask
    share = np.count_nonzero(region.mask) / np.count_nonzero(both)
    is_field = share >= MIN_SHARE_OF_FIELD[detected.status]
    return region if is_field else replace(detected, mask=both)


def _cut_to(region: FieldOfView, found: Segmentation) -> Segmentation:
    probability = None if found.probability is None else found.probability * region.mask
    return replace(found, mask=found.mask & region.mask, probability=probability, fov=region)
