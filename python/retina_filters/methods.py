"""The segmentation methods as frozen settings."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from retina_filters import _core
from retina_filters.checks import one_of, real_number, truth_value, whole_number
from retina_filters.classical.clustering import Values, fuzzy_c_means, histogram, k_means
from retina_filters.classical.response import ENHANCEMENTS, matched_response
from retina_filters.classical.svm import SvmModel, features
from retina_filters.enhance import growth_for
from retina_filters.fov import diameter
from retina_filters.image import FloatImage, Mask, Photograph
from retina_filters.model_loading import MODEL_KINDS, Model, ModelLike, load_model, model_path
from retina_filters.network.model import NetworkModel
from retina_filters.network.session import predict
from retina_filters.threshold import otsu_threshold

SMALLEST_ISLAND = 40  # pixels, in a field 600 across
# A response below this is rounding noise, which clustering would split all the same.
FAINTEST_RESPONSE = 1e-5


class Found(NamedTuple):
    mask: Mask
    probability: FloatImage | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class UNet:
    """A trained network. Its settings are in its model file."""

    model_kind = "unet"

    def run(self, photo: Photograph, inside: Mask, model: Model | None, threads: int) -> Found:
        assert isinstance(model, NetworkModel)
        prepared = model.preparation.prepare(photo, inside, threads)
        probability = prepared.restore(predict(model, prepared.inputs, threads), inside, threads)
        cut = model.threshold
        cut = otsu_threshold(probability[inside]) if isinstance(cut, str) else cut
        return Found(probability > cut, probability, cut)


@dataclass(frozen=True, kw_only=True)
class KMeans:
    """Cluster a matched filter's response; all but the darkest cluster is vessel. Needs no labels.

    Parameters
    ----------
    clusters : int
    enhancement : {"gabor", "gaussian", "frangi"}
    bright_vessels : bool
        For angiograms and the like.
    """

    clusters: int = 3
    enhancement: str = "gabor"
    bright_vessels: bool = False

    model_kind = None

    def __post_init__(self) -> None:
        whole_number("clusters", self.clusters, 2, 16)
        one_of("enhancement", self.enhancement, ENHANCEMENTS)
        truth_value("bright_vessels", self.bright_vessels)

    def run(self, photo: Photograph, inside: Mask, model: Model | None, threads: int) -> Found:
        response = matched_response(photo, inside, self.enhancement, self.bright_vessels, threads)
        if self.enhancement != "frangi":
            # The power 1.25 keeps a linear filter's background texture out of the middle cluster.
            response *= np.sqrt(np.sqrt(response))
        return _cleaned(response > self.cuts(response, inside)[0], inside)

    def cuts(self, response: FloatImage, inside: Mask) -> list[float]:
        """The rising values at which the nearest centre changes."""
        centres = self.centres(*histogram(response[inside]))
        cuts = np.maximum((centres[1:] + centres[:-1]) / 2, FAINTEST_RESPONSE)
        return cuts.tolist() or [np.inf]

    def centres(self, levels: Values, counts: Values) -> Values:
        return k_means(levels, counts, self.clusters)


@dataclass(frozen=True, kw_only=True)
class FuzzyCMeans(KMeans):
    """As `KMeans`, with soft memberships. A larger `fuzziness` makes them softer."""

    fuzziness: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("fuzziness", self.fuzziness, 1.05, 10)

    def centres(self, levels: Values, counts: Values) -> Values:
        return fuzzy_c_means(levels, counts, self.clusters, self.fuzziness)


@dataclass(frozen=True)
class Svm:
    """A support vector machine on inverse green and the continual line detector."""

    model_kind = "svm"

    def run(self, photo: Photograph, inside: Mask, model: Model | None, threads: int) -> Found:
        return _cleaned(_svm_mask(photo, inside, model, threads), inside)


@dataclass(frozen=True, kw_only=True)
class KMeansSvm:
    """K-means settles the darkest and the brightest of three clusters, and the SVM the middle."""

    enhancement: str = "gabor"

    model_kind = "svm"

    def __post_init__(self) -> None:
        one_of("enhancement", self.enhancement, ENHANCEMENTS)

    def run(self, photo: Photograph, inside: Mask, model: Model | None, threads: int) -> Found:
        response = matched_response(photo, inside, self.enhancement, False, threads)
        cuts = KMeans().cuts(response, inside)
        decided = (response > cuts[0]) & _svm_mask(photo, inside, model, threads)
        return _cleaned(decided | (response > cuts[-1]), inside)


Method: TypeAlias = UNet | KMeans | Svm | KMeansSvm
METHODS: dict[str, Method] = {
    "unet": UNet(),
    "kmeans": KMeans(),
    "fcm": FuzzyCMeans(),
    "svm": Svm(),
    "kmeans-svm": KMeansSvm(),
}


def resolve(method: str | Method, model: ModelLike | None) -> tuple[Method, Model | None]:
    """A method's settings, and the model that it will use. A mismatch is an error."""
    settings = method if isinstance(method, Method) else METHODS[one_of("method", method, METHODS)]
    if settings.model_kind is None:
        if model is not None:
            raise ValueError(f"method {method!r} takes no model; got {model!r}")
        return settings, None
    loaded = (
        model if isinstance(model, Model) else load_model(model_path(model, settings.model_kind))
    )
    if not isinstance(loaded, MODEL_KINDS[settings.model_kind]):
        raise ValueError(
            f"method {method!r} needs a {settings.model_kind} model; got a {type(loaded).__name__}"
        )
    return settings, loaded


def _svm_mask(photo: Photograph, inside: Mask, model: Model | None, threads: int) -> Mask:
    assert isinstance(model, SvmModel)
    return model.decide(*features(photo, inside, threads), threads) > 0


def _cleaned(mask: Mask, inside: Mask) -> Found:
    least = round(SMALLEST_ISLAND * growth_for(diameter(inside)) ** 2)
    return Found(_core.without_islands(mask & inside, least))
