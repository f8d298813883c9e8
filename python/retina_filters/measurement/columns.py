"""The one table of columns. The CSV, the report and the manual all follow it."""

import math
from collections.abc import Iterable
from typing import Any

from retina_filters.anatomy.landmarks import Landmarks
from retina_filters.base.column import Column, columns_of
from retina_filters.measurement.arteriovenous import ArteriovenousTraits
from retina_filters.measurement.traits import Measurements
from retina_filters.photograph.quality import Quality

STATUS_COLUMNS = (
    Column("status", "", "`ok`, `rejected`, `failed`, `missing`, `pending` or `excluded`"),
    Column("reason", "", "Why the status is not `ok`"),
    Column("flags", "", "What makes the photograph doubtful, separated by spaces"),
)
SIZE_COLUMNS = (
    Column("width_px", "px", "The picture's width"),
    Column("height_px", "px", "The picture's height"),
)
QUALITY_COLUMNS = columns_of(Quality)
POLARITY = Column("polarity", "", "The vessels are `dark`, or `bright` as in an angiogram")
MASK_COLUMNS = (Column("mask_source", "", "`model`, `edited` or `given`"), POLARITY)
SIDE = Column("side", "", "The eye: `left` or `right`")
PIXEL_SIZE = Column("pixel_size_um", "µm", "The side of a pixel on the retina")
FOVEA_COLUMNS = (
    Column("fovea_row", "px", "The row of the fovea"),
    Column("fovea_column", "px", "Its column"),
)
_OF_ANATOMY = columns_of(ArteriovenousTraits)
_OF_VESSELS = tuple(one for one in columns_of(Measurements) if one not in _OF_ANATOMY)
# Those in metric units follow from the others and the pixel size, and stand only where it is known.
METRIC_COLUMNS = tuple(one for one in _OF_VESSELS if one.unit.endswith(("µm", "mm")))
TRAIT_COLUMNS = tuple(one for one in _OF_VESSELS if one not in METRIC_COLUMNS)
METRIC_ANATOMY_COLUMNS = tuple(one for one in _OF_ANATOMY if one.unit == "µm")
ANATOMY_COLUMNS = tuple(one for one in _OF_ANATOMY if one not in METRIC_ANATOMY_COLUMNS)


def values_of(result: object, columns: Iterable[Column]) -> dict[str, Any]:
    """With None for each value where there is no result."""
    return {one.name: None if result is None else getattr(result, one.name) for one in columns}


def polarity_value(bright_vessels: bool) -> dict[str, Any]:
    return {POLARITY.name: "bright" if bright_vessels else "dark"}


def landmark_values(found: Landmarks) -> dict[str, Any]:
    """The disc's are among the measurements, since its mask can be edited."""
    row, column = found.fovea or (math.nan, math.nan)
    return {SIDE.name: found.side, "fovea_row": row, "fovea_column": column}


def quality_values(
    rating: Quality, flags: frozenset[str], shape: tuple[int, ...]
) -> dict[str, Any]:
    return {
        "status": "rejected" if rating.reason else "ok",
        "reason": rating.reason,
        "flags": " ".join(sorted(flags)),
        "width_px": shape[1],
        "height_px": shape[0],
        **values_of(rating, QUALITY_COLUMNS),
    }
