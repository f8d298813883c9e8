"""How well a field shows its vessels. Each measure sets the mask against the picture."""

import math

import numpy as np

from retina_filters.base.arrays import Array, whole
from retina_filters.base.resample import resample_plane
from retina_filters.photograph.reduced import DARKEST, ReducedField

GRID = (8, 8)
# In a cell, the mean of the mask times the fine detail that shows 63% of what there is to see.
VESSEL_EVIDENCE = 4e-4
SHADOW = 0.25  # of the green of the field's brightest cells; below it a cell counts for less
MIN_WIDE_COVERAGE = 0.9


def quality_score(field: ReducedField, *, bright_vessels: bool) -> float:
    """A cell counts as far as it has vessels with contrast, and is not in shadow."""

    def cell_means(plane: Array) -> Array:
        return resample_plane(plane, whole(plane), GRID, 1)

    weights = cell_means(field.inside).clip(1e-6, 1)
    contrast = field.vessels * (field.fine if bright_vessels else -field.fine)
    evidence = (cell_means(contrast) / weights).clip(0, None)
    green = (cell_means((np.exp(field.log_green) - DARKEST) * field.inside) / weights).clip(0, None)
    bright = np.quantile(green[weights >= weights.max() / 2], 0.97)
    light = np.minimum(1, green / max(SHADOW * bright, 1e-6))
    return float(np.average(light * -np.expm1(-evidence / VESSEL_EVIDENCE), weights=weights))


def edge_steepness(field: ReducedField) -> float:
    """The vessels' fine contrast over their coarse one. Blur lowers it, and haze does not."""
    coarse = abs((field.vessels * field.coarse).sum())
    return float(abs((field.vessels * field.fine).sum()) / coarse) if coarse else math.nan


def wide_share(field: ReducedField) -> float:
    """The share of the mask in vessels that fill a reduced pixel. A very wide field has few."""
    area = field.vessels.sum()
    return float(np.count_nonzero(field.vessels > MIN_WIDE_COVERAGE) / area) if area else math.nan
