"""Measurements of a vessel mask."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.arrays import Array
from retina_filters.base.checks import check_float
from retina_filters.base.column import column
from retina_filters.base.image_rule import as_mask
from retina_filters.measurement.fractal import fractal_dimension
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.fov import FovLike, fov_mask

# Raise this when a trait's definition changes, and give that trait's column the new `since`.
# Result folders then measure their masks again.
TRAITS_VERSION = 1
SEGMENT_COLUMNS = (
    *("start_row", "start_column", "end_row", "end_column"),
    *("length_px", "chord_px", "calibre_px", "tortuosity", "curvature_per_px"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurements:
    """The result of `measure`. What is undefined is NaN.

    Attributes
    ----------
    density : float
        The share of the field of view that is vessel.
    length_px, length_density_per_px : float
        The centre lines' length, and that over the field's area.
    fractal_dimension : float
        By counting boxes of 1/8 to 1/128 of the field's diameter.
    calibre_px, tortuosity, curvature_per_px : float
        Full width, arc over chord, and mean absolute curvature: means over the segments,
        weighted by their length.
    junctions, end_points : int
    fov_diameter_px : int
        Divide by this to compare lengths between cameras of one angle of view.
    segments : structured array
        One row for each stretch between junctions or ends. `pandas.DataFrame` takes it.
    calibre_um, length_mm, length_density_per_mm, curvature_per_mm : float
        NaN unless a pixel size was given.
    """

    density: float = column("", "The share of the field of view that is vessel")
    length_px: float = column("px", "The length of all centre lines")
    length_density_per_px: float = column("1/px", "That length over the field's area")
    fractal_dimension: float = column("", "The box-counting dimension of the mask")
    calibre_px: float = column("px", "The vessels' mean full width")
    tortuosity: float = column("", "The segments' mean arc over chord")
    curvature_per_px: float = column("1/px", "The segments' mean absolute curvature")
    junctions: int = column("", "Forks and crossings")
    end_points: int = column("", "Free ends")
    fov_diameter_px: int = column("px", "The longer side of the field's bounding box")
    segments: NDArray[np.void] = field(repr=False)
    calibre_um: float = column("µm", "`calibre_px` on the retina")
    length_mm: float = column("mm", "`length_px` on the retina")
    length_density_per_mm: float = column("1/mm", "`length_density_per_px` on the retina")
    curvature_per_mm: float = column("1/mm", "`curvature_per_px` on the retina")


def measure(
    mask: ArrayLike, *, fov: FovLike | None, pixel_size_um: float | None = None
) -> Measurements:
    """Measure the vessels of a mask from any source.

    Parameters
    ----------
    mask : (H, W) mask
    fov : (H, W) mask, FieldOfView or None
        Only this region counts. It has no default: the whole frame (None) lowers the densities.
    pixel_size_um : float, optional
        The side of a pixel on the retina. It is never guessed.
    """
    vessels = as_mask(mask)
    region = np.ones(vessels.shape, bool) if fov is None else fov_mask(fov, vessels.shape)
    extent = extent_of(region)
    box, area = extent.box, extent.area
    vessels = vessels[box.slices] & region[box.slices]
    rows, links, junctions, end_points = _core.measure_vessels(vessels)
    rows[:, :4] += (box.top, box.left) * 2
    segments = rows.view([(name, np.float64) for name in SEGMENT_COLUMNS])[:, 0]
    length = float(segments["length_px"].sum()) + links
    in_pixels = {
        "length_px": length,
        "length_density_per_px": length / area,
        **{name: _mean_by_length(segments, name) for name in SEGMENT_COLUMNS[-3:]},
    }
    return Measurements(
        density=int(np.count_nonzero(vessels)) / area,
        fractal_dimension=fractal_dimension(vessels),
        junctions=junctions,
        end_points=end_points,
        fov_diameter_px=extent.diameter,
        segments=segments,
        **in_pixels,
        **in_metric_units(in_pixels, pixel_size_um),
    )


def in_metric_units(values: Mapping[str, float], pixel_size_um: float | None) -> dict[str, float]:
    """The metric columns, from those in pixels alone. They are NaN without a pixel size."""
    micrometres = math.nan if pixel_size_um is None else check_pixel_size(pixel_size_um)
    millimetres = micrometres / 1000
    return {
        "calibre_um": values["calibre_px"] * micrometres,
        "length_mm": values["length_px"] * millimetres,
        "length_density_per_mm": values["length_density_per_px"] / millimetres,
        "curvature_per_mm": values["curvature_per_px"] / millimetres,
    }


def check_pixel_size(pixel_size_um: float) -> float:
    """The lower limit catches a size given in millimetres."""
    return check_float("pixel_size_um", pixel_size_um, 0.1, 1000)


def _mean_by_length(segments: Array, name: str) -> float:
    defined = segments[~np.isnan(segments[name])]
    total = defined["length_px"].sum()
    return float((defined[name] * defined["length_px"]).sum() / total) if total else math.nan
