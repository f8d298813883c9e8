"""The pictures of a result folder that a user can give or correct, and how each is read."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retina_filters.anatomy import class_picture
from retina_filters.anatomy.arteries import ARTERY, UNDECIDED, VEIN
from retina_filters.anatomy.disc import check_disc
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.image_rule import check_vessel_mask
from retina_filters.eye.result import Eye
from retina_filters.files.content import output_stamp, pixel_digest, why_unreachable
from retina_filters.files.flat_png import encode_flat_png
from retina_filters.files.formats.picture import Picture
from retina_filters.files.masks import check_same_size, read_mask, read_vessel_mask
from retina_filters.files.names import CLASSES, DISC, MASK
from retina_filters.files.strokes import read_strokes
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK, VESSEL_TASK

BLACK_AND_WHITE = np.array([[0, 0, 0], [255, 255, 255]], np.uint8)


@dataclass(frozen=True, eq=False)
class Plane:
    """A mask, or labels. `is_tidy` is False if their file has other colours, or another size."""

    pixels: Array
    is_tidy: bool = True

    @functools.cached_property
    def digest(self) -> str:
        return pixel_digest(self.pixels)


class Layer(NamedTuple):
    suffix: str
    column: str  # in a manifest; results.csv has it with "_source"
    task: str  # of its model
    model_argument: str  # of `examine`, as are the next
    arguments: Callable[[Array], dict[str, Mask]]
    found_in: Callable[[Eye], Array]
    read_any: Callable[[Path], Array]  # in whatever form another tool wrote it
    check: Callable[[Mask, Mask, str], None]  # its marks, against the field of view
    from_strokes: Callable[[Mask, Array, Path], Array] = lambda painted, _rgb, _path: painted
    encode: Callable[[Array], bytes] = encode_flat_png
    colours: Array = BLACK_AND_WHITE

    def read(self, path: Path, photograph: Picture, fov: Mask, *, was_ours: bool) -> Plane:
        """Read this photograph's layer. A picture that `was_ours` is read as paint on black."""
        if not output_stamp(str(path)):  # nor is a pipe opened
            raise OSError(why_unreachable(str(path)))
        if strokes := read_strokes(path) if was_ours else None:
            painted, rgb = strokes
            pixels = self.from_strokes(painted, rgb, path)
            is_tidy = _has_only(self.colours, pixels, rgb)
        else:
            pixels, is_tidy = self.read_any(path), True
        if pixels.shape == photograph.stored_shape:
            pixels, is_tidy = _stretched(pixels, fov.shape), False
        check_same_size(pixels, path, fov.shape)
        self.check(pixels.astype(bool, copy=False), fov, str(path))
        return Plane(pixels, is_tidy)


def _has_only(colours: Array, pixels: Array, rgb: Array) -> bool:
    """Return True if the picture is just what we would draw from its labels."""
    is_marked = pixels.astype(bool, copy=False)
    marks = rgb[is_marked]
    expected = colours[pixels[is_marked].astype(np.intp)]
    return bool(np.count_nonzero(marks) == np.count_nonzero(rgb) and (marks == expected).all())


def _stretched(pixels: Array, shape: tuple[int, ...]) -> Array:
    """Bring labels that were drawn on oblong pixels to the photograph's square ones."""
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(pixels.shape, shape, strict=True)
    )
    return np.asarray(pixels[np.ix_(rows, columns)])


def _disc_in(eye: Eye) -> Mask:
    disc = eye.landmarks.disc
    return np.zeros_like(eye.segmentation.mask) if disc is None else disc


def _artery_and_vein(labels: Array) -> dict[str, Mask]:
    """A pixel that is in both is a vessel with no class."""
    is_undecided = labels == UNDECIDED
    return {"artery": (labels == ARTERY) | is_undecided, "vein": (labels == VEIN) | is_undecided}


LAYERS = {
    MASK: Layer(
        suffix=MASK,
        column="mask",
        task=VESSEL_TASK,
        model_argument="model",
        arguments=lambda mask: {"mask": mask},
        found_in=lambda eye: eye.segmentation.mask,
        read_any=read_vessel_mask,
        check=check_vessel_mask,
    ),
    CLASSES: Layer(
        suffix=CLASSES,
        column="av",
        task=ARTERY_TASK,
        model_argument="artery_model",
        arguments=_artery_and_vein,
        found_in=lambda eye: class_picture.class_labels(
            eye.segmentation.mask, eye.artery, eye.vein
        ),
        read_any=class_picture.read_class_picture,
        check=check_vessel_mask,
        from_strokes=class_picture.labels_by_colour,
        encode=class_picture.encode_class_picture,
        colours=class_picture.COLOURS,
    ),
    DISC: Layer(
        suffix=DISC,
        column="disc",
        task=LANDMARK_TASK,
        model_argument="landmark_model",
        arguments=lambda disc: {"disc": disc},
        found_in=_disc_in,
        read_any=read_mask,
        check=check_disc,
    ),
}
ANATOMY_LAYERS = tuple(suffix for suffix in LAYERS if suffix != MASK)
