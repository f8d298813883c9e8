"""Tells the arteries of a vessel mask from its veins."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.anatomy.trees import segment_odds
from retina_filters.base.arrays import Array, FloatImage, Mask
from retina_filters.base.image_rule import Photograph, as_mask
from retina_filters.base.masks import erode
from retina_filters.models.inference import model_logits
from retina_filters.models.network import NetworkModel
from retina_filters.models.preparation import AnatomyPreparation
from retina_filters.models.prepared import Prepared
from retina_filters.photograph.field import Field
from retina_filters.vessels.graph import VesselGraph

ARTERY, VEIN, UNDECIDED = 1, 2, 4  # bits; a crossing has two
MIN_SURE_ODDS = 1.5
COLOUR_SAMPLES = 100  # along a side
MIN_RED_SPREAD = 0.05  # of green's
MAX_COLOUR_CORRELATION = 0.998
ALONG_POINT = np.linspace(-0.4, 0.4, 3)  # where the network is read, in the lengths of a point


@dataclass(frozen=True, eq=False)
class VesselClasses:
    """A vessel's pixel that is in neither mask is a crossing, or undecided.

    `reason` says why both masks are blank, where the classes cannot be told.
    """

    artery: Mask = field(repr=False)
    vein: Mask = field(repr=False)
    reason: str = ""


def no_classes(vessels: Mask, reason: str) -> VesselClasses:
    blank = np.zeros(vessels.shape, bool)
    return VesselClasses(blank, blank, reason)


def given_classes(
    artery: ArrayLike | None, vein: ArrayLike | None, vessels: Mask
) -> VesselClasses | None:
    """Check the `artery=` and `vein=` arguments, and cut them to the vessels."""
    if artery is None and vein is None:
        return None
    if artery is None or vein is None:
        raise ValueError("give both artery and vein, or neither")
    arteries, veins = as_mask(artery, "artery", vessels.shape), as_mask(vein, "vein", vessels.shape)
    return VesselClasses(vessels & (arteries > veins), vessels & (veins > arteries))


def classify(
    model: NetworkModel,
    photo: Photograph,
    field: Field,
    vessels: Mask,
    graph: VesselGraph,
    threads: int,
) -> VesselClasses:
    """Give each segment of the graph a class, and paint that on the vessels."""
    points, segments = graph.points, graph.segments
    if field.bright_vessels:
        return no_classes(
            vessels, "its vessels are bright, as in an angiogram, so their colours tell nothing"
        )
    if _is_grey(photo, field.mask):
        return no_classes(vessels, "it is grey, and telling arteries from veins needs colour")
    assert isinstance(model.preparation, AnatomyPreparation)
    prepared = model.preparation.prepare_field(photo, field, threads, vessels)
    odds = model_logits(model, prepared.inputs, threads, prepared.mask)[..., 0]
    beliefs = segment_odds(_odds_at(odds, prepared, points), points, segments)
    classes = np.select(
        [beliefs > MIN_SURE_ODDS, beliefs < -MIN_SURE_ODDS], [ARTERY, VEIN], UNDECIDED
    )
    bits = _core.paint_strokes(vessels, _strokes(points, classes), threads)
    return VesselClasses(bits == ARTERY, bits == VEIN)


def _is_grey(photo: Photograph, inside: Mask) -> bool:
    """Also where it is tinted, or red-free: wherever red says nothing that green does not."""
    step = 1 + max(photo.shape) // COLOUR_SAMPLES
    pixels = photo.pixels[::step, ::step][erode(inside[::step, ::step], 2)].astype(np.float64)
    if pixels.ndim == 1 or len(pixels) < 2:
        return True
    (red, both), (_, green) = np.cov(pixels[:, 0], pixels[:, 1])
    return bool(
        red <= MIN_RED_SPREAD**2 * green or both**2 >= MAX_COLOUR_CORRELATION**2 * red * green
    )


def _odds_at(odds: FloatImage, prepared: Prepared, points: Array) -> Array:
    steps = np.outer(points["length_px"], ALONG_POINT)
    places = (
        points[axis][:, None] + steps * points[f"tangent_{axis}"][:, None]
        for axis in ("row", "column")
    )
    rows, columns = (
        np.rint(along).astype(int).clip(0, size - 1)
        for along, size in zip(prepared.from_photograph(*places), odds.shape, strict=True)
    )
    return np.asarray(odds[rows, columns].mean(axis=1))


def _strokes(points: Array, classes: Array) -> Array:
    """From each point to the next of its segment: both ends, the radius, and the class."""
    widths, segments = points["mask_width_px"], points["segment"]
    is_known = np.isfinite(widths)
    if not is_known.any():
        return np.empty((0, 6))
    # At a junction a vessel is as wide as it was before and after.
    radii = np.interp(np.arange(len(points)), np.flatnonzero(is_known), widths[is_known]) / 2
    starts = np.flatnonzero(segments[:-1] == segments[1:])
    ends = [points[axis][at] for at in (starts, starts + 1) for axis in ("row", "column")]
    return np.column_stack(
        [*ends, (radii[starts] + radii[starts + 1]) / 2, classes[segments[starts]]]
    )
