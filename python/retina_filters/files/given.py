"""A photograph as the public functions take it: its pixels, or the path of its file."""

import os
from typing import TypeAlias

from numpy.typing import ArrayLike

from retina_filters.base.image_rule import Photograph, as_photograph
from retina_filters.files.read import read_image

ImageLike: TypeAlias = ArrayLike | str | os.PathLike[str]


def given_photograph(img: ImageLike) -> Photograph:
    return as_photograph(read_image(img) if isinstance(img, str | os.PathLike) else img)
