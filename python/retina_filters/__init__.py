"""Blood vessels out of fundus photographs."""

__version__ = "0.3.0"

from retina_filters import datasets as datasets
from retina_filters.anatomy.landmarks import Landmarks, locate
from retina_filters.base.build import BuildInfo, build_info
from retina_filters.base.masks import skeletonize
from retina_filters.cohort.api import run_cohort
from retina_filters.cohort.result import CohortResult, Stopped
from retina_filters.eye.examine import examine
from retina_filters.eye.result import Eye
from retina_filters.files.masks import read_mask, write_mask
from retina_filters.files.read import read_image
from retina_filters.filters.bank import FilterBank, oriented_response
from retina_filters.filters.clahe import clahe
from retina_filters.filters.dolph_chebyshev import dolph_chebyshev_bank
from retina_filters.filters.enhance import enhance, vessel_response
from retina_filters.filters.frangi import frangi
from retina_filters.filters.line_detector import continual_line_response
from retina_filters.filters.matched import gabor_bank, gaussian_bank, line_bank
from retina_filters.filters.top_hat import top_hat
from retina_filters.measurement.traits import Measurements, measure
from retina_filters.models.loading import load_model
from retina_filters.photograph.drawing import overlay
from retina_filters.photograph.fov import FieldOfView, detect_fov
from retina_filters.photograph.quality import Quality, quality
from retina_filters.scoring.cal import Cal, cal
from retina_filters.scoring.pixels import Metrics, Scores, estimate_scores, evaluate
from retina_filters.scoring.pool import Pool
from retina_filters.scoring.ranking import Curves
from retina_filters.scoring.robustness import Robustness, robustness
from retina_filters.segmentation.methods import FuzzyCMeans, KMeans, KMeansSvm, Svm, UNet
from retina_filters.segmentation.segment import Segmentation, segment
from retina_filters.vessels.graph import VesselGraph

__all__ = [
    "BuildInfo",
    "Cal",
    "CohortResult",
    "Curves",
    "Eye",
    "FieldOfView",
    "FilterBank",
    "FuzzyCMeans",
    "KMeans",
    "KMeansSvm",
    "Landmarks",
    "Measurements",
    "Metrics",
    "Pool",
    "Quality",
    "Robustness",
    "Scores",
    "Segmentation",
    "Stopped",
    "Svm",
    "UNet",
    "VesselGraph",
    "build_info",
    "cal",
    "clahe",
    "continual_line_response",
    "detect_fov",
    "dolph_chebyshev_bank",
    "enhance",
    "estimate_scores",
    "evaluate",
    "examine",
    "frangi",
    "gabor_bank",
    "gaussian_bank",
    "line_bank",
    "load_model",
    "locate",
    "measure",
    "oriented_response",
    "overlay",
    "quality",
    "read_image",
    "read_mask",
    "robustness",
    "run_cohort",
    "segment",
    "skeletonize",
    "top_hat",
    "vessel_response",
    "write_mask",
]


# A pickle then names retina_filters.NAME, and outlives a move of the class's file.
for _name in __all__:
    if isinstance(_public := globals()[_name], type):
        _public.__module__ = __name__
