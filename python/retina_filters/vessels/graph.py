"""The vessel graph: centre lines, their segments, and the junctions between those."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.checks import check_int
from retina_filters.base.image_rule import Photograph, as_mask
from retina_filters.photograph.field import Field
from retina_filters.vessels.statistics import (
    divide_or_nan,
    group_ends,
    mean_by_group,
    running_median,
)
from retina_filters.vessels.widths import NEIGHBOURS, fit_widths

NO_JUNCTION = -1
TORTUOSITY_ARC = 0.06  # diameters
SEGMENT_COLUMNS = (
    *("id", "vessel", "start_junction", "end_junction"),
    *("start_row", "start_column", "end_row", "end_column"),
    *("length_px", "chord_px", "calibre_px", "tortuosity", "curvature_per_px"),
)
SEGMENT_TABLE = (*SEGMENT_COLUMNS, "center_line")


@dataclass(frozen=True, eq=False)
class VesselGraph:
    """The centre lines of a mask, as three structured arrays. `pandas.DataFrame` takes each.

    A segment runs between junctions or ends. A vessel is a chain of segments that continue each
    other through crossings and forks. What is undefined is NaN.

    Attributes
    ----------
    points : structured array
        In order along each vessel: `row`, `column`, the unit `tangent_row` and `tangent_column`,
        the `length_px` that the point stands for, `width_px`, `mask_width_px`, the profile's
        `contrast` and `signal_to_noise`, the `tortuosity` of the arc around it, signed
        `curvature_per_px`, and the ids of its `segment` and its `vessel`.
    segments : structured array
        `id`, `vessel`, `start_junction` and `end_junction` (-1 at a free end), the `start_row`,
        `start_column`, `end_row` and `end_column`, `length_px`, `chord_px`, `calibre_px`,
        `tortuosity` (arc over chord) and mean absolute `curvature_per_px`.
    junctions : structured array
        `id`, `row`, `column`, and `degree`, the number of segment ends there.
    end_points : int
    width_source : {"photograph", "mask"}
    blur_px : float
        The sigma of the photograph's own blur, which the widths allow for.
    shape : (int, int)
        The mask's.
    """

    points: NDArray[np.void] = field(repr=False)
    segments: NDArray[np.void] = field(repr=False)
    junctions: NDArray[np.void] = field(repr=False)
    end_points: int
    width_source: Literal["photograph", "mask"]
    blur_px: float
    shape: tuple[int, int]

    def center_line(self, segment: int) -> NDArray[np.float64]:
        """One segment's course.

        Parameters
        ----------
        segment : int
            Its `id`.

        Returns
        -------
        (n, 2) array
            (row, column) from its start to its end.
        """
        segment = check_int("segment", segment, 0, len(self.segments) - 1)
        first, end = np.searchsorted(self.points["segment"], [segment, segment + 1])
        return np.column_stack([self.points[name][first:end] for name in ("row", "column")])

    def points_in(self, region: ArrayLike) -> NDArray[np.void]:
        """Select points, such as those of a zone, without cutting the vessels that they lie on.

        Parameters
        ----------
        region : (H, W) mask

        Returns
        -------
        structured array
            The rows of `points` whose nearest pixel is in the region.
        """
        inside = as_mask(region, "region", self.shape)
        return np.asarray(self.points[inside[self.nearest_pixels()]])

    def nearest_pixels(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and the columns of the points' pixels, to index a picture with."""
        rows, columns = (
            np.rint(self.points[name]).astype(np.intp).clip(0, size - 1)
            for name, size in zip(("row", "column"), self.shape, strict=True)
        )
        return rows, columns


def segment_rows(graph: VesselGraph) -> list[dict[str, Any]]:
    """Rows for a file, in which each centre line is JSON: [[row, column], ...]."""
    rows = []
    for index, segment in enumerate(graph.segments.tolist()):
        line = json.dumps(graph.center_line(index).round(2).tolist(), separators=(",", ":"))
        rows.append(dict(zip(SEGMENT_TABLE, (*segment, line), strict=True)))
    return rows


def trace(vessels: Mask, field: Field, photo: Photograph | None, threads: int) -> VesselGraph:
    """Trace vessels that lie inside the field. Its box is the frame, so padding changes nothing."""
    diameter, box = field.working_diameter, field.extent.box
    traced, links, centers = _core.trace_vessels(vessels, box, diameter, threads)
    positions = traced["column"] + 1j * traced["row"]
    steps = np.zeros(len(traced))  # from the point before, in the same segment
    steps[1:] = abs(np.diff(positions)) * (np.diff(traced["segment"]) == 0)
    vessel_ids = links["vessel"][traced["segment"]]
    points = _table(
        {
            "row": traced["row"] + box.top,
            "column": traced["column"] + box.left,
            "tangent_row": traced["tangent_row"],
            "tangent_column": traced["tangent_column"],
            "length_px": (steps + np.roll(steps, -1)) / 2,
            "width_px": traced["mask_width_px"],
            "mask_width_px": traced["mask_width_px"],
            "contrast": np.full(len(traced), np.nan),
            "signal_to_noise": np.full(len(traced), np.nan),
            "tortuosity": _arc_over_chord(positions, steps, vessel_ids, TORTUOSITY_ARC * diameter),
            "curvature_per_px": traced["curvature_per_px"],
            "segment": traced["segment"],
            "vessel": vessel_ids,
        }
    )
    blur = math.nan
    if photo is not None:
        widths = fit_widths(photo, vessels, field, points, threads)
        points["width_px"] = widths.width_px
        points["contrast"] = widths.contrast
        points["signal_to_noise"] = widths.signal_to_noise
        blur = widths.blur_px

    unringed = links[~links["is_ring"]]
    ends = np.concatenate([unringed["start_junction"], unringed["end_junction"]])
    junctions = {
        "id": np.arange(len(centers)),
        "row": centers["row"] + box.top,
        "column": centers["column"] + box.left,
        "degree": np.bincount(ends[ends != NO_JUNCTION], minlength=len(centers)),
    }
    return VesselGraph(
        points=points,
        segments=_segments(points, links),
        junctions=_table(junctions),
        end_points=int(np.count_nonzero(ends == NO_JUNCTION)),
        width_source="mask" if photo is None else "photograph",
        blur_px=blur,
        shape=(vessels.shape[0], vessels.shape[1]),
    )


def _arc_over_chord(positions: Array, steps: Array, vessel_ids: Array, arc: float) -> Array:
    """Of the arc of this length that is centred on each point, where its vessel has one."""
    if len(positions) == 0:
        return steps
    distances = np.cumsum(steps)
    behind, ahead = distances - arc / 2, distances + arc / 2
    first, last = group_ends(vessel_ids)
    has_arc = (behind > distances[first][vessel_ids]) & (ahead < distances[last][vessel_ids])
    chords = abs(np.interp(ahead, distances, positions) - np.interp(behind, distances, positions))
    return divide_or_nan(np.full(len(chords), arc), chords * has_arc).clip(1)


def _segments(points: Array, links: Array) -> Array:
    ids, weights = points["segment"], points["length_px"]
    starts, ends = (points[index] for index in group_ends(ids))
    lengths = np.bincount(ids, weights).astype(float)
    returns = links["start_junction"] == links["end_junction"]
    is_loop = links["is_ring"] | (returns & (links["start_junction"] != NO_JUNCTION))
    chords = np.hypot(ends["row"] - starts["row"], ends["column"] - starts["column"]) * ~is_loop
    columns = (
        np.arange(len(links)),
        *(links[name] for name in ("vessel", "start_junction", "end_junction")),
        *(end[name] for end in (starts, ends) for name in ("row", "column")),
        lengths,
        chords,
        mean_by_group(running_median(points["width_px"], ids, NEIGHBOURS), weights, ids),
        divide_or_nan(lengths, chords).clip(1),
        mean_by_group(abs(points["curvature_per_px"]), weights, ids),
    )
    return _table(dict(zip(SEGMENT_COLUMNS, columns, strict=True)))


def _table(columns: Mapping[str, Array]) -> Array:
    length = len(next(iter(columns.values())))
    table = np.empty(length, [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return table
