"""The optic disc, the fovea, and which eye a photograph shows."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from retina_filters.anatomy.disc import Circle, check_disc, disc_circle
from retina_filters.anatomy.wide_field import is_wide, may_be_wide, posterior_pole
from retina_filters.base.arrays import Box, FloatImage, Mask, Shape, pixel_grid
from retina_filters.base.checks import check_float
from retina_filters.base.image_rule import Photograph, as_mask
from retina_filters.base.masks import largest_solid
from retina_filters.base.resample import resample_plane
from retina_filters.base.threads import thread_count
from retina_filters.files.formats.picture import Side
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.models.inference import model_logits, sigmoid
from retina_filters.models.loading import ModelLike, load_for_task
from retina_filters.models.network import LANDMARK_TASK, NetworkModel
from retina_filters.models.preparation import AnatomyPreparation
from retina_filters.models.prepared import Prepared
from retina_filters.photograph.field import Field, field_of
from retina_filters.photograph.fov import FovLike, given_or_detected

Point: TypeAlias = tuple[float, float]  # row, column

MIN_DISC_PEAK, MIN_FOVEA_PEAK = 0.2, 0.2  # of their heat maps
MIN_CLOSER_DISC_PEAK = 0.55  # from close by, a lesion can pass for a small disc
PEAK_REACH = 0.04  # field diameters, over which a peak's position is averaged
DISC_REACH = 0.22  # field diameters from its centre, beyond which nothing is disc
FOVEA_DISTANCES = (1.4, 4.5)  # disc diameters from the disc's centre
TEMPORAL_REACH = 1.5  # disc diameters
MIN_SIDEWAYS = 0.5  # the cosine of the angle to the horizontal, in an upright photograph
MIN_TEMPORAL_LEAD = 0.5


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The result of `locate`. What is not in view is None.

    Attributes
    ----------
    disc : (H, W) bool array
        The part of the optic disc that is in the field of view.
    disc_center : (float, float)
        Row and column. Where the rim cuts the disc, this is the whole disc's centre.
    disc_diameter_px : float
        That of a circle of the same area.
    fovea : (float, float)
    side : {"left", "right"}
        For an upright photograph that is not mirrored.
    """

    disc: Mask | None = field(repr=False)
    disc_center: Point | None
    disc_diameter_px: float | None
    fovea: Point | None
    side: Side | None


NOT_FOUND = Landmarks(None, None, None, None, None)


def locate(
    img: ImageLike,
    *,
    model: ModelLike | None = None,
    fov: FovLike | None = None,
    threads: int | None = None,
) -> Landmarks:
    """Find the optic disc and the fovea of a fundus photograph.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    model : path or the result of `load_model`, optional
        A file from `retina-filters train --task landmarks`. The default is the shipped model.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Landmarks
        The disc, the fovea and the side. What is not in view is None.

    Examples
    --------
    >>> import retina_filters as rf
    >>> found = rf.locate(rf.datasets.sample_photograph())
    >>> found.side, round(found.disc_diameter_px, -1)
    ('left', 200.0)
    """
    network, _ = load_for_task(LANDMARK_TASK, model)
    photo, threads = given_photograph(img), thread_count(threads)
    field = field_of(given_or_detected(fov, photo, threads).mask)
    return find_landmarks(network, photo, field, threads)


def given_disc(disc: ArrayLike | Landmarks | None, fov: Mask) -> Mask | None:
    """Check a `disc=` argument. A blank mask says that the disc is not in view."""
    if isinstance(disc, Landmarks):
        return np.zeros_like(fov) if disc.disc is None else given_disc(disc.disc, fov)
    if disc is None:
        return None
    mask = as_mask(disc, "disc", fov.shape)
    check_disc(mask, fov, "disc")
    return mask


def given_fovea(fovea: ArrayLike | None, shape: Shape) -> Point | None:
    """Check a `fovea=` argument."""
    if fovea is None:
        return None
    if np.shape(fovea) != (2,):
        raise ValueError(f"fovea must be a row and a column; got {fovea!r}")
    row, column = np.asarray(fovea).tolist()
    return (
        check_float("the fovea's row", row, -0.5, shape[0] - 0.5),
        check_float("the fovea's column", column, -0.5, shape[1] - 0.5),
    )


def find_landmarks(
    model: NetworkModel,
    photo: Photograph,
    field: Field,
    threads: int,
    disc: Mask | None = None,
    fovea: Point | None = None,
) -> Landmarks:
    """Find the disc and the fovea, unless they are given, and tell the side from those."""
    sighting = _look(model, photo, field, threads, disc, MIN_DISC_PEAK)
    if may_be_wide(field, sighting.circle, sighting.fovea):
        pole = posterior_pole(field, sighting.circle)
        closer = _look(model, photo, pole, threads, disc, MIN_CLOSER_DISC_PEAK)
        if closer.circle and is_wide(field, closer.circle):
            sighting = closer
    circle, fovea = sighting.circle, fovea or sighting.fovea
    if circle is None:
        return Landmarks(None, None, None, fovea, None)
    side = _side_by_fovea(fovea, circle) if fovea else _side_by_arcades(sighting, circle)
    return Landmarks(sighting.disc, (circle.row, circle.column), circle.diameter, fovea, side)


class _Sighting(NamedTuple):
    """What the network sees in one view of the photograph."""

    disc: Mask | None
    circle: Circle | None
    fovea: Point | None
    temporal: FloatImage
    prepared: Prepared


def _look(
    model: NetworkModel,
    photo: Photograph,
    view: Field,
    threads: int,
    disc: Mask | None,
    min_disc_peak: float,
) -> _Sighting:
    assert isinstance(model.preparation, AnatomyPreparation)
    prepared = model.preparation.prepare_field(photo, view, threads)
    odds = model_logits(model, prepared.inputs, threads, prepared.mask)
    maps = sigmoid(odds) * prepared.mask[..., None]
    _, center_map, fovea_map, temporal_map = np.moveaxis(maps, -1, 0)
    if disc is None and (peak := _peak(center_map, min_disc_peak)):
        disc = _disc_around(peak, odds[..., 0], prepared, view.mask, threads)
    circle, fovea = None if disc is None else disc_circle(disc, view.mask), None
    if peak := _peak(fovea_map, MIN_FOVEA_PEAK):
        found = prepared.to_photograph(*peak)
        fovea = found if circle is None or _could_be_fovea(found, circle) else None
    return _Sighting(disc, circle, fovea, temporal_map, prepared)


def _could_be_fovea(point: Point, disc: Circle) -> bool:
    nearest, farthest = FOVEA_DISTANCES
    return nearest < math.dist(point, disc[:2]) / disc.diameter < farthest


def _side_by_fovea(fovea: Point, disc: Circle) -> Side | None:
    if abs(fovea[1] - disc.column) <= MIN_SIDEWAYS * math.dist(fovea, disc[:2]):
        return None
    return "right" if fovea[1] < disc.column else "left"


def _peak(heat: FloatImage, min_height: float) -> Point | None:
    if heat.max() < min_height:
        return None
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    rows, columns = pixel_grid(heat)
    near = np.hypot(rows - row, columns - column) <= PEAK_REACH * max(heat.shape)
    weights = (heat * near) ** 2
    return float((weights * rows).sum() / weights.sum()), float(
        (weights * columns).sum() / weights.sum()
    )


def _disc_around(
    center: Point, odds: FloatImage, prepared: Prepared, inside: Mask, threads: int
) -> Mask:
    """Only the disc's own neighbourhood is brought to the photograph's size."""
    reach = round(DISC_REACH * max(odds.shape))
    row, column = map(round, center)
    small = Box(
        max(0, row - reach),
        max(0, column - reach),
        min(odds.shape[0], row + reach + 1),
        min(odds.shape[1], column + reach + 1),
    )
    top, left = prepared.to_photograph(small.top - 0.5, small.left - 0.5)
    bottom, right = prepared.to_photograph(small.bottom - 0.5, small.right - 0.5)
    box = Box(*(round(edge + 0.5) for edge in (top, left, bottom, right)))
    disc = np.zeros_like(inside)
    if min(box.shape) > 0:
        enlarged = resample_plane(np.ascontiguousarray(odds), small, box.shape, threads)
        disc[box.slices] = largest_solid((enlarged > 0) & inside[box.slices])
    return disc


def _side_by_arcades(sighting: _Sighting, disc: Circle) -> Side | None:
    """With no fovea in view, the network tells from the vessels which way it lies."""
    temporal, prepared = sighting.temporal, sighting.prepared
    rows, columns = pixel_grid(temporal)
    row, column = prepared.from_photograph(np.array(disc.row), np.array(disc.column))
    reach = TEMPORAL_REACH * disc.diameter * prepared.enlargement
    near = prepared.mask & (np.hypot(rows - row, columns - column) < reach)
    if not near.any():
        return None
    for_left = np.where(columns > column, temporal, 1 - temporal)[near].mean()
    if abs(2 * for_left - 1) < MIN_TEMPORAL_LEAD:
        return None
    return "left" if for_left > 0.5 else "right"
