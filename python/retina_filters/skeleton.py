"""Centre lines."""

from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.image import Mask, as_mask


def skeletonize(mask: ArrayLike) -> Mask:
    """Thin an (H, W) mask to lines one pixel wide, keeping its components and its holes.

    This is Guo and Hall's thinning, equal to `skimage.morphology.thin` pixel for pixel.
    """
    return _core.skeletonize(as_mask(mask))
