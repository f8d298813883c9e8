"""An eye's traits, from a vessel mask and its photograph."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters.anatomy.arteries import VesselClasses, given_classes, no_classes
from retina_filters.anatomy.landmarks import Landmarks, given_disc
from retina_filters.base.arrays import Mask
from retina_filters.base.checks import check_float
from retina_filters.base.column import column
from retina_filters.base.image_rule import as_mask
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.measurement.arteriovenous import (
    NO_CLASSES,
    ArteriovenousTraits,
    arteriovenous_traits,
)
from retina_filters.measurement.fractal import fractal_dimension
from retina_filters.measurement.summaries import calibre, tortuosity_and_curvature
from retina_filters.photograph.field import Field, field_of
from retina_filters.photograph.fov import FovLike, fov_mask
from retina_filters.vessels.graph import VesselGraph, trace

# Raise this when a trait's definition changes, and give that trait's column the new `since`.
# Result folders then measure their masks again.
TRAITS_VERSION = 2
MIN_JUNCTION_DEGREE = 3
WIDTHS = ("calibre", "artery_calibre", "vein_calibre", "crae", "crve", "disc_diameter")


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurements(ArteriovenousTraits):
    """The result of `measure`. What is undefined is NaN.

    Attributes
    ----------
    density : float
        The share of the field of view that is vessel.
    fractal_dimension : float
        The correlation dimension, over boxes of 1/2 to 1/128 of the field's diameter.
    calibre_px : float
        The full width of the major vessels.
    width_source : {"photograph", "mask"}
    tortuosity, curvature_per_px : float
        Arc over chord, for arcs of 6% of the field's diameter, and the absolute curvature:
        interquartile means along the wider vessels.
    fov_diameter_px : int
        Divide by this to compare lengths between cameras of one angle of view.
    graph : VesselGraph
        The points, segments and junctions behind these traits. `segments` is its table of those.
    length_px, length_density_per_px, junctions, end_points
        The centre lines' length, that over the field's area, and two counts. They follow how many
        thin vessels the photograph shows, so a cohort's table leaves them out.
    calibre_um, curvature_per_mm, length_mm, length_density_per_mm : float
        NaN unless a pixel size was given.
    crae_px, crve_px, avr : float
        The central retinal artery and vein equivalents, and their ratio. They need `artery`,
        `vein` and `disc`; `anatomy_reason` says why they are NaN. The manual's table of columns
        has the other traits of the arteries, the veins and the disc.
    """

    density: float = column("", "The share of the field of view that is vessel")
    fractal_dimension: float = column("", "The correlation dimension of the mask", since=2)
    calibre_px: float = column("px", "The full width of the major vessels", since=2)
    width_source: str = column("", "Where widths were measured: `photograph` or `mask`", since=2)
    tortuosity: float = column("", "Typical arc over chord, for arcs of 6% of the field", since=2)
    curvature_per_px: float = column("1/px", "Typical absolute curvature", since=2)
    fov_diameter_px: int = column("px", "The longer side of the field's bounding box")
    calibre_um: float = column("µm", "`calibre_px` on the retina", since=2)
    curvature_per_mm: float = column("1/mm", "`curvature_per_px` on the retina", since=2)
    graph: VesselGraph = field(repr=False)
    length_px: float
    length_density_per_px: float
    length_mm: float
    length_density_per_mm: float
    junctions: int
    end_points: int

    @property
    def segments(self) -> NDArray[np.void]:
        return self.graph.segments


def measure(
    mask: ArrayLike,
    *,
    fov: FovLike | None,
    img: ImageLike | None = None,
    artery: ArrayLike | None = None,
    vein: ArrayLike | None = None,
    disc: ArrayLike | Landmarks | None = None,
    pixel_size_um: float | None = None,
    threads: int | None = None,
) -> Measurements:
    """Measure the vessels of a mask from any source.

    Parameters
    ----------
    mask : (H, W) mask
        True on vessels.
    fov : (H, W) mask, FieldOfView or None
        Only this region counts. It has no default: the whole frame (None) lowers the densities.
    img : array or path, optional
        The photograph, in which widths are then measured. Without it they are the mask's, which
        depend on whoever drew it.
    artery, vein : (H, W) masks, optional
        Give both or neither. A pixel in both is a crossing, and counts for neither. Nor does one
        outside `mask`.
    disc : (H, W) mask or Landmarks, optional
        The optic disc.
    pixel_size_um : float, optional
        The side of a pixel on the retina. It is never guessed.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Measurements
        The traits and the vessel graph. What is undefined is NaN.

    References
    ----------
    Knudtson et al., 2003, for CRAE, CRVE and their ratio.

    Examples
    --------
    >>> import retina_filters as rf
    >>> path = rf.datasets.sample_photograph()
    >>> found = rf.segment(path)
    >>> traits = rf.measure(found.mask, fov=found.fov, img=path)
    >>> round(traits.density, 1), traits.width_source
    (0.1, 'photograph')
    """
    threads = thread_count(threads)
    photo = None if img is None else given_photograph(img)
    vessels = as_mask(mask, "mask", None if photo is None else photo.shape)
    region = np.ones(vessels.shape, bool) if fov is None else fov_mask(fov, vessels.shape)
    vessels = vessels & region
    field = field_of(region, photo, vessels)
    classes = given_classes(artery, vein, vessels)
    disc_mask = given_disc(disc, region)
    graph = trace(vessels, field, photo, threads)
    return traits_of(vessels, field, graph, classes, disc_mask, pixel_size_um)


def traits_of(
    vessels: Mask,
    field: Field,
    graph: VesselGraph,
    classes: VesselClasses | None,
    disc: Mask | None,
    pixel_size_um: float | None,
) -> Measurements:
    """Compute the traits of traced vessels, with those of whatever anatomy is known."""
    extent, diameter = field.extent, field.working_diameter
    length = float(graph.segments["length_px"].sum())
    tortuosity, curvature = tortuosity_and_curvature(graph.points, diameter)
    in_pixels: dict[str, Any] = {
        "calibre_px": calibre(graph.points, diameter),
        "curvature_per_px": curvature,
        "length_px": length,
        "length_density_per_px": length / extent.area,
    }
    if classes or disc is not None:
        classes = classes or no_classes(vessels, NO_CLASSES)
        in_pixels |= arteriovenous_traits(graph, field, classes, disc)
    return Measurements(
        density=int(np.count_nonzero(vessels)) / extent.area,
        fractal_dimension=fractal_dimension(vessels[extent.box.slices]),
        width_source=graph.width_source,
        tortuosity=tortuosity,
        fov_diameter_px=extent.diameter,
        graph=graph,
        junctions=int(np.count_nonzero(graph.junctions["degree"] >= MIN_JUNCTION_DEGREE)),
        end_points=graph.end_points,
        **in_pixels,
        **in_metric_units(in_pixels, pixel_size_um),
    )


def in_metric_units(values: Mapping[str, float], pixel_size_um: float | None) -> dict[str, Any]:
    """The metric twin of each of these values that has one. They are NaN without a pixel size."""
    micrometres = math.nan if pixel_size_um is None else check_pixel_size(pixel_size_um)
    millimetres = micrometres / 1000
    twins = {
        **{f"{name}_px": (f"{name}_um", micrometres) for name in WIDTHS},
        "curvature_per_px": ("curvature_per_mm", 1 / millimetres),
        "length_px": ("length_mm", millimetres),
        "length_density_per_px": ("length_density_per_mm", 1 / millimetres),
    }
    return {twin: values[name] * factor for name, (twin, factor) in twins.items() if name in values}


def check_pixel_size(pixel_size_um: float) -> float:
    """The lower limit catches a size given in millimetres."""
    return check_float("pixel_size_um", pixel_size_um, 0.1, 1000)
