"""The support vector machine's two features, and its fitted decision function as a table."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.grey import GREEN
from retina_filters.base.image_rule import Photograph
from retina_filters.filters.extension import extended_grey
from retina_filters.filters.line_detector import continual_line_response
from retina_filters.models.archive import write_model_file
from retina_filters.photograph.extent import extent_of

SVM_LINE_RADIUS, SVM_LINE_ANGLES = 7, 12  # pixels at a growth of 1; directions
REACH = 10  # standard deviations that the table spans on each side


def features(photo: Photograph, mask: Mask, threads: int) -> tuple[FloatImage, FloatImage]:
    """Inverse green and the continual line detector, each standardised inside the field of view.

    Saved models depend on every step here; a change needs a new model format version.
    """
    length = 2 * round(SVM_LINE_RADIUS * extent_of(mask).growth) + 1
    green = extended_grey(photo, mask, GREEN, length, threads)
    lines = continual_line_response(green, length=length, angles=SVM_LINE_ANGLES, threads=threads)
    return _standardised(np.divide(~green, 255, dtype=np.float32), mask), _standardised(lines, mask)


def _standardised(plane: FloatImage, mask: Mask) -> FloatImage:
    inside = plane[mask]
    plane -= inside.mean()
    plane /= max(inside.std(), 1e-3)  # or a blank picture's rounding would count as structure
    return plane


@dataclass(frozen=True, eq=False)
class SvmModel:
    """A fitted SVM: its decision function on a grid over both features. Vessel is above 0."""

    table: FloatImage = field(repr=False)
    training_images: Mapping[str, str] = field(repr=False)
    recipe: Mapping[str, Any]

    def decide(self, first: FloatImage, second: FloatImage, threads: int) -> FloatImage:
        return _core.look_up(self.table, REACH, first, second, threads)

    def save(self, path: str | os.PathLike[str]) -> None:
        table = io.BytesIO()
        np.save(table, self.table)
        settings = {"training_images": self.training_images, "recipe": self.recipe}
        write_model_file(path, "svm", settings, {"table.npy": table.getvalue()})

    @classmethod
    def from_parts(cls, settings: dict[str, Any], members: Mapping[str, bytes]) -> Self:
        table = np.load(io.BytesIO(members["table.npy"]))
        is_square = table.ndim == 2 and table.shape[0] == table.shape[1] > 1
        if not (is_square and table.dtype == np.float32 and np.isfinite(table).all()):
            raise ValueError("its table is not a square of finite float32 numbers")
        return cls(table, settings["training_images"], settings["recipe"])
