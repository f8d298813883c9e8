"""Blood vessels out of fundus photographs."""

from retina_filters.bank import FilterBank, oriented_response
from retina_filters.clahe import clahe
from retina_filters.dolph_chebyshev import dolph_chebyshev_bank
from retina_filters.enhance import enhance, vessel_response
from retina_filters.files.read import read_image, read_mask
from retina_filters.fov import FieldOfView, detect_fov
from retina_filters.network.model import Model, load_model
from retina_filters.overlay import overlay
from retina_filters.runtime import BuildInfo, build_info
from retina_filters.scoring.cal import Cal, cal
from retina_filters.scoring.pixels import Metrics, Scores, estimate_scores, evaluate
from retina_filters.scoring.pool import Pool
from retina_filters.scoring.ranking import Curves
from retina_filters.scoring.robustness import Robustness, robustness
from retina_filters.segment import Segmentation, segment
from retina_filters.skeleton import skeletonize

__all__ = [
    "BuildInfo",
    "Cal",
    "Curves",
    "FieldOfView",
    "FilterBank",
    "Metrics",
    "Model",
    "Pool",
    "Robustness",
    "Scores",
    "Segmentation",
    "build_info",
    "cal",
    "clahe",
    "detect_fov",
    "dolph_chebyshev_bank",
    "enhance",
    "estimate_scores",
    "evaluate",
    "load_model",
    "oriented_response",
    "overlay",
    "read_image",
    "read_mask",
    "robustness",
    "segment",
    "skeletonize",
    "vessel_response",
]
