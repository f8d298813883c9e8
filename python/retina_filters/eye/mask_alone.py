"""What can be told of an eye from its vessel mask, where there is no photograph."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from retina_filters.anatomy.landmarks import NOT_FOUND
from retina_filters.base.arrays import Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.eye.result import Eye
from retina_filters.measurement.traits import measure
from retina_filters.photograph.fov import given_or_detected
from retina_filters.photograph.quality import Quality
from retina_filters.segmentation.segment import Segmentation

FLAGS = frozenset(["no_photograph"])
# Without a photograph, these would describe the frame and not the eye.
NEED_THE_FIELD: dict[str, Any] = dict.fromkeys(
    ["density", "fractal_dimension", "fov_diameter_px", "artery_density", "vein_density"], math.nan
)


def examine_mask(
    mask: Mask,
    *,
    threads: int,
    artery: Mask | None = None,
    vein: Mask | None = None,
    disc: Mask | None = None,
) -> Eye:
    """Measure the layers as they are. The whole frame stands in for the field of view."""
    backdrop = Photograph(mask * np.uint8(255), is_12_bit=False)
    fov = given_or_detected(np.ones_like(mask), backdrop, threads)
    traits = measure(mask, fov=fov, artery=artery, vein=vein, disc=disc, threads=threads)
    unrated = Quality(FLAGS, "", math.nan, math.nan, math.nan, math.nan)
    return Eye(
        status="ok",
        reason="",
        segmentation=Segmentation(mask, None, None, fov, unrated, FLAGS, backdrop),
        landmarks=replace(NOT_FOUND, disc=disc),
        artery=artery,
        vein=vein,
        measurements=replace(traits, **NEED_THE_FIELD),
        mask_source="given",
        pixel_size_um=None,
    )
