"""Blood vessels out of fundus photographs."""

from retina_filters.bank import FilterBank, oriented_response
from retina_filters.clahe import clahe
from retina_filters.dolph_chebyshev import dolph_chebyshev_bank
from retina_filters.enhance import enhance, vessel_response
from retina_filters.files.read import read_image, read_mask
from retina_filters.fov import FieldOfView, detect_fov
from retina_filters.runtime import BuildInfo, build_info

__all__ = [
    "BuildInfo",
    "FieldOfView",
    "FilterBank",
    "build_info",
    "clahe",
    "detect_fov",
    "dolph_chebyshev_bank",
    "enhance",
    "oriented_response",
    "read_image",
    "read_mask",
    "vessel_response",
]
