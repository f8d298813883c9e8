"""Pixel scores: Dharmawan et al. 2019, equations 13-27."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.checks import NO_LIMIT, check_choice, check_float
from retina_filters.base.image_rule import as_mask, as_plane
from retina_filters.base.threshold import otsu_threshold
from retina_filters.photograph.fov import FovLike, fov_mask
from retina_filters.scoring.ranking import Curves, Ranking


@dataclass(frozen=True)
class Metrics:
    """Scores in 0-1, or from −1 for `mcc`. One that is undefined is NaN.

    Attributes
    ----------
    sensitivity : float
        The share of the labelled vessel that was found.
    specificity : float
        The share of the background that was left out.
    precision : float
        The share of what was found that is labelled vessel.
    f1 : float
        The harmonic mean of sensitivity and precision, also called Dice.
    g_mean : float
        The geometric mean of sensitivity and specificity.
    mcc : float
        Matthews's correlation.
    accuracy : float
        The share of pixels that are right.
    auc, average_precision : float
        The areas under the ROC curve and the precision-recall curve. A mask has neither.
    """

    sensitivity: float
    specificity: float
    precision: float
    f1: float
    g_mean: float
    mcc: float
    accuracy: float
    auc: float
    average_precision: float


@dataclass(frozen=True)
class Scores(Metrics):
    """The result of `evaluate`: `Metrics`, with the counts behind them.

    Attributes
    ----------
    true_positives, false_positives, false_negatives, true_negatives : float
        Pixels in the region that was scored.
    threshold : float, or None
        Where the map was cut. None for a mask.
    """

    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float
    threshold: float | None
    ranking: Ranking | None = field(repr=False, compare=False)

    @property
    def curves(self) -> Curves | None:
        """The ROC and precision-recall curves; None for a mask."""
        return self.ranking.curves() if self.ranking else None


def evaluate(
    prediction: ArrayLike,
    truth: ArrayLike,
    *,
    fov: FovLike | None,
    threshold: float | str | None = None,
) -> Scores:
    """Score a mask or a probability map against a label.

    Parameters
    ----------
    prediction : (H, W) array
        A mask (bool, or integers with 0 and one other value), or a map: float, or uint8 or
        uint16 over its type's range.
    truth : (H, W) mask
        The label.
    fov : (H, W) mask, FieldOfView or None
        The region to score. It has no default: the whole frame (None) inflates the scores.
    threshold : float or "otsu", optional
        A map is vessel above it; 0.5 by default. Otsu's is found inside `fov`. A map that is
        no probability, such as logits, needs one given.

    Returns
    -------
    Scores
        Sensitivity, specificity, F1 and the rest. `Pool` collects those of many images.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equations 13-18.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> truth = np.zeros((40, 40), bool)
    >>> truth[:, 18:22] = True
    >>> found = truth.copy()
    >>> found[30:] = False
    >>> scores = rf.evaluate(found, truth, fov=None)
    >>> scores.sensitivity, scores.precision
    (0.75, 1.0)
    """
    label = as_mask(truth, "truth")
    region = np.ones(label.shape, bool) if fov is None else fov_mask(fov, label.shape)
    values = as_mask_or_map(prediction, label.shape)
    found, cut = binarise(values, region, threshold)
    ranking = None
    if cut is not None:
        ranking = Ranking.of_pixels(values[region & ~label], values[region & label])
    counts = _core.count_confusion(found, label, region)
    return from_counts(
        counts.true_positives,
        counts.false_positives,
        counts.false_negatives,
        counts.true_negatives,
        cut,
        ranking,
    )


def estimate_scores(
    sensitivity: float, specificity: float, *, vessel_pixels: float, background_pixels: float
) -> Scores:
    """The other scores, from a published sensitivity and specificity.

    Parameters
    ----------
    sensitivity, specificity : float
        In 0-1.
    vessel_pixels, background_pixels : float
        The labels' counts, inside the field of view, over the test images.

    Returns
    -------
    Scores
        `auc` and `average_precision` are NaN.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equations 19-27.
    Equation 19 is misprinted there; precision is TP / (TP + FP).

    Examples
    --------
    >>> import retina_filters as rf
    >>> scores = rf.estimate_scores(0.8, 0.98, vessel_pixels=1000, background_pixels=10_000)
    >>> round(scores.f1, 3)
    0.8
    """
    vessel = check_float("vessel_pixels", vessel_pixels, 0)
    background = check_float("background_pixels", background_pixels, 0)
    hits = check_float("sensitivity", sensitivity, 0, 1) * vessel
    rejections = check_float("specificity", specificity, 0, 1) * background
    return from_counts(hits, background - rejections, vessel - hits, rejections)


def from_counts(
    tp: float,
    fp: float,
    fn: float,
    tn: float,
    threshold: float | None = None,
    ranking: Ranking | None = None,
) -> Scores:
    sensitivity, specificity = ratio(tp, tp + fn), ratio(tn, tn + fp)
    return Scores(
        sensitivity=sensitivity,
        specificity=specificity,
        precision=ratio(tp, tp + fp),
        f1=ratio(2 * tp, 2 * tp + fp + fn),
        g_mean=math.sqrt(sensitivity * specificity),
        mcc=ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        accuracy=ratio(tp + tn, tp + fp + fn + tn),
        auc=ranking.auc if ranking else math.nan,
        average_precision=ranking.average_precision if ranking else math.nan,
        true_positives=tp,
        false_positives=fp,
        false_negatives=fn,
        true_negatives=tn,
        threshold=threshold,
        ranking=ranking,
    )


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def as_mask_or_map(prediction: ArrayLike, shape: tuple[int, ...]) -> Array:
    """A bool mask, or a float32 or float64 map."""
    values = as_plane(prediction, "prediction", shape)
    if values.dtype.kind == "f":
        if not np.isfinite(values).all():
            raise ValueError("prediction must be finite; got NaN or infinite values")
        return values.astype(np.promote_types(values.dtype, np.float32), copy=False)
    try:
        return as_mask(values, "prediction")
    except ValueError:
        # A handful of levels is a map of classes, which would all fall below any threshold.
        if values.dtype.kind != "u" or values.itemsize > 2 or values.max() < 8:
            raise
    return np.divide(values, np.iinfo(values.dtype).max, dtype=np.float32)


def binarise(
    values: Array, region: Mask, threshold: float | str | None
) -> tuple[Mask, float | None]:
    """The mask that `as_mask_or_map`'s result stands for, and the threshold if one was needed."""
    if isinstance(threshold, str):
        check_choice("threshold", threshold, ["otsu"])
    elif threshold is not None:
        threshold = check_float("threshold", threshold, -NO_LIMIT)
    if values.dtype == np.bool_:
        return values, None
    if isinstance(threshold, str):
        threshold = otsu_threshold(values[region])
    elif threshold is None:
        if values.min() < -1 or values.max() > 1 + _core.FLOAT_OVERSHOOT:
            raise ValueError(
                f"prediction spans {values.min():g} to {values.max():g}, so it is no probability. "
                'Scale it to 0-1, or give threshold as a number or "otsu"'
            )
        threshold = 0.5
    return values > threshold, threshold
