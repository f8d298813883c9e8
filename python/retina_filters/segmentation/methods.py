"""The segmentation methods as frozen settings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.checks import check_bool, check_choice, check_float, check_int
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import without_islands
from retina_filters.base.threshold import otsu_threshold
from retina_filters.models.field_preparation import FieldPreparation
from retina_filters.models.inference import model_probabilities
from retina_filters.models.network import NetworkModel, check_threshold
from retina_filters.models.svm import SvmModel, features
from retina_filters.photograph.extent import extent_of
from retina_filters.segmentation.adaptation import best_answer
from retina_filters.segmentation.clustering import Values, fuzzy_c_means, histogram, k_means
from retina_filters.segmentation.matched_response import ENHANCEMENTS, matched_response

MIN_ISLAND = 40  # pixels, in a field 600 across
# A response below this is rounding noise, which clustering would split all the same.
MIN_RESPONSE = 1e-5


class Found(NamedTuple):
    mask: Mask
    probability: FloatImage | None = None
    threshold: float | None = None
    flags: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class UNet:
    """A trained network. Its settings are in its model file.

    Parameters
    ----------
    threshold : float or "otsu", optional
        In place of the model's own.

    Examples
    --------
    >>> import retina_filters as rf
    >>> small = rf.read_image(rf.datasets.sample_photograph())[::3, ::3]
    >>> rf.segment(small, rf.UNet(threshold=0.3)).threshold
    0.3
    """

    threshold: float | str | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            object.__setattr__(self, "threshold", check_threshold(self.threshold))

    def run(self, model: NetworkModel, photo: Photograph, inside: Mask, threads: int) -> Found:
        preparation, flags = model.preparation, frozenset[str]()
        if model.adaptive and isinstance(preparation, FieldPreparation):
            view, prepared, output = best_answer(model, preparation, photo, inside, threads)
            flags = flags if view.field_diameter else frozenset({"unknown_scale"})
        else:
            prepared = preparation.prepare(photo, inside, threads)
            output = model_probabilities(model, prepared.inputs, threads, prepared.mask)

        if model.bridging is None:
            probability = prepared.restore(output, inside, threads)
            cut = self._cut(model, probability, inside)
            return Found(probability > cut, probability, cut, flags)
        cut = self._cut(model, output, prepared.mask)
        mask, probability = model.bridging.restore(prepared, output, cut, inside, threads)
        return Found(mask, probability, cut, flags)

    def _cut(self, model: NetworkModel, probability: FloatImage, inside: Mask) -> float:
        cut = model.threshold if self.threshold is None else self.threshold
        return otsu_threshold(probability[inside]) if isinstance(cut, str) else cut


@dataclass(frozen=True, kw_only=True)
class KMeans:
    """Cluster a matched filter's response; all but the darkest cluster is vessel. Needs no labels.

    Parameters
    ----------
    clusters : int
        From 2 to 16.
    enhancement : {"gabor", "gaussian", "frangi"}
        The filter whose response is clustered.
    bright_vessels : bool
        For angiograms and the like.

    Examples
    --------
    >>> import retina_filters as rf
    >>> small = rf.read_image(rf.datasets.sample_photograph())[::3, ::3]
    >>> rf.segment(small, rf.KMeans(enhancement="frangi")).mask.shape
    (471, 471)
    """

    clusters: int = 3
    enhancement: str = "gabor"
    bright_vessels: bool = False

    def __post_init__(self) -> None:
        check_int("clusters", self.clusters, 2, 16)
        check_choice("enhancement", self.enhancement, ENHANCEMENTS)
        check_bool("bright_vessels", self.bright_vessels)

    def run(self, photo: Photograph, inside: Mask, threads: int) -> Found:
        response = matched_response(photo, inside, self.enhancement, self.bright_vessels, threads)
        if self.enhancement != "frangi":
            # The power 1.25 keeps a linear filter's background texture out of the middle cluster.
            response *= np.sqrt(np.sqrt(response))
        return _cleaned(response > self.cuts(response, inside)[0], inside)

    def cuts(self, response: FloatImage, inside: Mask) -> list[float]:
        """The rising values at which the nearest centre changes."""
        centres = self.centres(*histogram(response[inside]))
        cuts = np.maximum((centres[1:] + centres[:-1]) / 2, MIN_RESPONSE)
        return cuts.tolist() or [np.inf]

    def centres(self, levels: Values, counts: Values) -> Values:
        return k_means(levels, counts, self.clusters)


@dataclass(frozen=True, kw_only=True)
class FuzzyCMeans(KMeans):
    """As `KMeans`, with soft memberships.

    Parameters
    ----------
    clusters : int
        From 2 to 16.
    enhancement : {"gabor", "gaussian", "frangi"}
        The filter whose response is clustered.
    bright_vessels : bool
        For angiograms and the like.
    fuzziness : float
        From 1.05 to 10. A larger one makes the memberships softer.

    Examples
    --------
    >>> import retina_filters as rf
    >>> small = rf.read_image(rf.datasets.sample_photograph())[::3, ::3]
    >>> rf.segment(small, rf.FuzzyCMeans(fuzziness=1.5)).mask.shape
    (471, 471)
    """

    fuzziness: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_float("fuzziness", self.fuzziness, 1.05, 10)

    def centres(self, levels: Values, counts: Values) -> Values:
        return fuzzy_c_means(levels, counts, self.clusters, self.fuzziness)


@dataclass(frozen=True)
class Svm:
    """A support vector machine on inverse green and the continual line detector.

    Examples
    --------
    >>> import retina_filters as rf
    >>> small = rf.read_image(rf.datasets.sample_photograph())[::3, ::3]
    >>> rf.segment(small, rf.Svm()).mask.shape
    (471, 471)
    """

    def run(self, model: SvmModel, photo: Photograph, inside: Mask, threads: int) -> Found:
        return _cleaned(_svm_mask(model, photo, inside, threads), inside)


@dataclass(frozen=True, kw_only=True)
class KMeansSvm:
    """K-means settles the darkest and the brightest of three clusters, and the SVM the middle.

    Parameters
    ----------
    enhancement : {"gabor", "gaussian", "frangi"}
        The filter whose response is clustered.

    Examples
    --------
    >>> import retina_filters as rf
    >>> small = rf.read_image(rf.datasets.sample_photograph())[::3, ::3]
    >>> rf.segment(small, rf.KMeansSvm(enhancement="gaussian")).mask.shape
    (471, 471)
    """

    enhancement: str = "gabor"

    def __post_init__(self) -> None:
        check_choice("enhancement", self.enhancement, ENHANCEMENTS)

    def run(self, model: SvmModel, photo: Photograph, inside: Mask, threads: int) -> Found:
        response = matched_response(photo, inside, self.enhancement, False, threads)
        cuts = KMeans().cuts(response, inside)
        decided = (response > cuts[0]) & _svm_mask(model, photo, inside, threads)
        return _cleaned(decided | (response > cuts[-1]), inside)


Method: TypeAlias = UNet | KMeans | Svm | KMeansSvm
METHODS: dict[str, Method] = {
    "unet": UNet(),
    "kmeans": KMeans(),
    "fcm": FuzzyCMeans(),
    "svm": Svm(),
    "kmeans-svm": KMeansSvm(),
}


def _svm_mask(model: SvmModel, photo: Photograph, inside: Mask, threads: int) -> Mask:
    return model.decide(*features(photo, inside, threads), threads) > 0


def _cleaned(mask: Mask, inside: Mask) -> Found:
    min_area = round(MIN_ISLAND * extent_of(inside).growth ** 2)
    return Found(without_islands(mask & inside, min_area))
