"""Blood vessels out of fundus photographs."""

from retina_filters.bank import FilterBank, oriented_response
from retina_filters.clahe import clahe
from retina_filters.dolph_chebyshev import dolph_chebyshev_bank
from retina_filters.enhance import enhance, vessel_response
from retina_filters.files.read import read_image, read_mask
from retina_filters.fov import FieldOfView, detect_fov
from retina_filters.frangi import frangi
from retina_filters.line_detector import continual_line_response
from retina_filters.matched import gabor_bank, gaussian_bank, line_bank
from retina_filters.measure import Measurements, measure
from retina_filters.methods import FuzzyCMeans, KMeans, KMeansSvm, Svm, UNet
from retina_filters.model_loading import load_model
from retina_filters.opening import top_hat
from retina_filters.overlay import overlay
from retina_filters.quality import Quality, quality
from retina_filters.runtime import BuildInfo, build_info
from retina_filters.scoring.cal import Cal, cal
from retina_filters.scoring.pixels import Metrics, Scores, estimate_scores, evaluate
from retina_filters.scoring.pool import Pool
from retina_filters.scoring.ranking import Curves
from retina_filters.scoring.robustness import Robustness, robustness
from retina_filters.segment import Segmentation, segment
from retina_filters.skeleton import skeletonize

__version__ = "0.2.0"
__all__ = [
    "BuildInfo",
    "Cal",
    "Curves",
    "FieldOfView",
    "FilterBank",
    "FuzzyCMeans",
    "KMeans",
    "KMeansSvm",
    "Measurements",
    "Metrics",
    "Pool",
    "Quality",
    "Robustness",
    "Scores",
    "Segmentation",
    "Svm",
    "UNet",
    "build_info",
    "cal",
    "clahe",
    "continual_line_response",
    "detect_fov",
    "dolph_chebyshev_bank",
    "enhance",
    "estimate_scores",
    "evaluate",
    "frangi",
    "gabor_bank",
    "gaussian_bank",
    "line_bank",
    "load_model",
    "measure",
    "oriented_response",
    "overlay",
    "quality",
    "read_image",
    "read_mask",
    "robustness",
    "segment",
    "skeletonize",
    "top_hat",
    "vessel_response",
]
