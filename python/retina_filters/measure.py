"""Measurements of a vessel mask."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.checks import real_number
from retina_filters.fov import FovLike, fov_mask
from retina_filters.image import Image, Mask, as_mask

SEGMENT_COLUMNS = (
    *("start_row", "start_column", "end_row", "end_column"),
    *("length_px", "chord_px", "calibre_px", "tortuosity", "curvature_per_px"),
)
# The field's diameter over the side of a box. Finer boxes would depend on the resolution.
BOXES_ACROSS = (128, 64, 32, 16, 8)


@dataclass(frozen=True, eq=False)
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

    density: float
    length_px: float
    length_density_per_px: float
    fractal_dimension: float
    calibre_px: float
    tortuosity: float
    curvature_per_px: float
    junctions: int
    end_points: int
    fov_diameter_px: int
    segments: NDArray[np.void] = field(repr=False)
    calibre_um: float = math.nan
    length_mm: float = math.nan
    length_density_per_mm: float = math.nan
    curvature_per_mm: float = math.nan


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
    top, left, bottom, right, area = _core.bounds(region)
    vessels = vessels[top:bottom, left:right] & region[top:bottom, left:right]
    rows, links, junctions, end_points = _core.measure_vessels(vessels)
    rows[:, :4] += (top, left, top, left)
    segments = rows.view([(name, np.float64) for name in SEGMENT_COLUMNS])[:, 0]
    length = float(segments["length_px"].sum()) + links
    in_pixels = {
        "length_px": length,
        "length_density_per_px": length / area,
        **{name: _mean_by_length(segments, name) for name in SEGMENT_COLUMNS[-3:]},
    }
    return Measurements(
        density=int(np.count_nonzero(vessels)) / area,
        fractal_dimension=_fractal_dimension(vessels),
        junctions=junctions,
        end_points=end_points,
        fov_diameter_px=max(vessels.shape),
        segments=segments,
        **in_pixels,
        **({} if pixel_size_um is None else in_metric_units(in_pixels, pixel_size_um)),
    )


def in_metric_units(values: dict[str, float], pixel_size_um: float) -> dict[str, float]:
    millimetres = check_pixel_size(pixel_size_um) / 1000
    return {
        "calibre_um": values["calibre_px"] * pixel_size_um,
        "length_mm": values["length_px"] * millimetres,
        "length_density_per_mm": values["length_density_per_px"] / millimetres,
        "curvature_per_mm": values["curvature_per_px"] / millimetres,
    }


def check_pixel_size(pixel_size_um: float) -> float:
    """The lower limit catches a size given in millimetres."""
    return real_number("pixel_size_um", pixel_size_um, 0.1, 1000)


def _mean_by_length(segments: Image, name: str) -> float:
    defined = segments[~np.isnan(segments[name])]
    total = defined["length_px"].sum()
    return float((defined[name] * defined["length_px"]).sum() / total) if total else math.nan


def _fractal_dimension(vessels: Mask) -> float:
    """The grid is tied to the field's bounding box, so neither padding nor resizing moves it."""
    side = max(vessels.shape)
    grids = [across for across in BOXES_ACROSS if side >= 2 * across]
    if len(grids) < 3 or not vessels.any():
        return math.nan
    edges = np.rint(np.arange(grids[0] + 1) * side / grids[0]).astype(int)
    bands = np.array([vessels[start:end].any(axis=0) for start, end in pairwise(edges)])
    occupied = np.array([bands[:, start:end].any(axis=1) for start, end in pairwise(edges)])
    counts = [
        occupied.reshape(across, -1, across, grids[0] // across).any(axis=(1, 3)).sum()
        for across in grids
    ]
    return float(np.polyfit(np.log(grids), np.log(counts), 1)[0])
