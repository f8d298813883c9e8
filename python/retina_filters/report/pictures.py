"""The views of a photograph in a report. None is drawn from a file that changed after the run."""

import base64
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from retina_filters.anatomy.arteries import ARTERY, VEIN, VesselClasses
from retina_filters.anatomy.class_picture import read_class_picture
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.image_rule import Photograph, as_photograph
from retina_filters.cohort.entry import Entry, hash_seen, is_untouched
from retina_filters.cohort.table import Row
from retina_filters.eye.drawing import Anatomy, draw_anatomy
from retina_filters.files.content import output_digest, stamp_of
from retina_filters.files.masks import read_mask, read_same_size, read_vessel_mask
from retina_filters.files.names import CLASSES, DISC, ENHANCED, MASK, OVERLAY
from retina_filters.files.read import read_image
from retina_filters.photograph.drawing import Canvas, preview

MAX_VIEW_BYTES = 54_000
QUALITIES = (80, 55, 30)
SHRINK = 0.75


def views_of(folder: Path, entry: Entry, row: Row) -> dict[str, str]:
    """By name, the data address of each view that can still be made: at most three."""

    def output(suffix: str) -> Path:
        return _unchanged(folder / (entry["name"] + suffix), hash_seen(entry, suffix))

    @cache
    def photo() -> Photograph:
        return as_photograph(read_image(_unchanged(Path(entry["source"]), entry["sha256"])))

    @cache
    def mask() -> Mask:
        return read_same_size(read_vessel_mask, output(MASK), photo().shape)

    def stored(suffix: str) -> Array:
        if suffix in entry["files"] and not is_untouched(entry, suffix):
            raise ValueError("it need not show what was measured")
        return Canvas(as_photograph(read_image(output(suffix))), 1).picture

    def drawn_anatomy() -> Array:
        labels = read_same_size(read_class_picture, output(CLASSES), photo().shape)
        classes = VesselClasses(labels == ARTERY, labels == VEIN)
        disc = read_same_size(read_mask, output(DISC), photo().shape)
        fovea = row["fovea_row"], row["fovea_column"]
        is_seen = fovea[0] is not None and math.isfinite(fovea[0])
        anatomy = Anatomy(classes, disc, fovea if is_seen else None)
        return draw_anatomy(photo(), mask(), anatomy, None, 1)

    # For each view, the ways to make it, of which the first that works is taken.
    ways: dict[str, list[Callable[[], Array]]] = {
        "Photograph": [lambda: Canvas(photo(), 1).picture]
    }
    if row.get("mask_source"):
        ways["Vessels"] = [lambda: preview(photo(), mask(), 1)]
        if row.get("av_source"):
            ways["Anatomy"] = [lambda: stored(OVERLAY), drawn_anatomy]
        else:
            ways["Vessels"].append(lambda: stored(OVERLAY))
    else:
        ways["Enhanced"] = [lambda: stored(ENHANCED)]
    views = {}
    for name, makers in ways.items():
        for make in makers:
            with suppress(OSError, ValueError):
                views[name] = data_address(make())
                break
    return views


def data_address(picture: Array) -> str:
    """The quality falls, and then the size, until even a picture of noise is within the limit."""
    import cv2

    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    while True:
        for quality in QUALITIES:
            _, data = cv2.imencode(".webp", pixels, [cv2.IMWRITE_WEBP_QUALITY, quality])
            if data.size <= MAX_VIEW_BYTES:
                return f"data:image/webp;base64,{base64.b64encode(data.tobytes()).decode()}"
        pixels = cv2.resize(pixels, None, fx=SHRINK, fy=SHRINK, interpolation=cv2.INTER_AREA)


def _unchanged(path: Path, known_hash: str) -> Path:
    """Return the path, unless its file is gone, or its hash is known and is another."""
    if not stamp_of(str(path)):
        raise ValueError(f"{path} is gone")
    if known_hash and not known_hash.startswith(output_digest(str(path))):
        raise ValueError(f"{path} has changed")
    return path
