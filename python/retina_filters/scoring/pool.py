"""Scores over many images, in constant memory."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import fields

from retina_filters.scoring.pixels import Metrics, Scores, from_counts, ratio
from retina_filters.scoring.ranking import Counts, Ranking


class Means:
    """Running means by name, each over the values that are defined."""

    def __init__(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._counts: dict[str, int] = defaultdict(int)

    def add(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._sums[name] += 0 if math.isnan(value) else value
            self._counts[name] += not math.isnan(value)

    def result(self) -> dict[str, float]:
        return {name: ratio(total, self._counts[name]) for name, total in self._sums.items()}


class Pool:
    """Collects the results of `evaluate`. Papers quote either `pooled` or `mean`; say which.

    Parameters
    ----------
    scores : iterable of Scores, optional
        The first results. `add` takes more.

    Attributes
    ----------
    images : int
        How many results it holds.

    Examples
    --------
    >>> import numpy as np
    >>> import retina_filters as rf
    >>> truth = np.zeros((40, 40), bool)
    >>> truth[:, 18:22] = True
    >>> found = truth.copy()
    >>> found[30:] = False
    >>> pool = rf.Pool(rf.evaluate(mask, truth, fov=None) for mask in (found, truth))
    >>> pool.images, pool.pooled.sensitivity
    (2, 0.875)
    """

    def __init__(self, scores: Iterable[Scores] = ()) -> None:
        self.images = 0
        self._means = Means()
        self._counts: tuple[float, float, float, float] = (0, 0, 0, 0)
        self._histogram: Counts | None = None
        self._threshold: float | None = None
        for one in scores:
            self.add(one)

    def add(self, scores: Scores) -> None:
        """Count one more image.

        Parameters
        ----------
        scores : Scores
            From `evaluate`.
        """
        if not isinstance(scores, Scores):
            raise TypeError(f"scores must come from evaluate; got {type(scores).__name__}")
        tp, fp, fn, tn = self._counts
        self._counts = (
            tp + scores.true_positives,
            fp + scores.false_positives,
            fn + scores.false_negatives,
            tn + scores.true_negatives,
        )
        self._means.add(metric_values(scores))
        # One mask among the maps leaves no common ranking, and unequal thresholds no common one.
        histogram = scores.ranking.histogram if scores.ranking else None
        if self.images == 0:
            self._histogram, self._threshold = histogram, scores.threshold
        elif histogram is None or self._histogram is None:
            self._histogram = self._threshold = None
        else:
            self._histogram = self._histogram + histogram
            self._threshold = self._threshold if self._threshold == scores.threshold else None
        self.images += 1

    @property
    def pooled(self) -> Scores:
        """The scores of all pixels together. The areas come from a fine histogram."""
        ranking = None if self._histogram is None else Ranking.of_histogram(self._histogram)
        return from_counts(*self._counts, self._threshold, ranking)

    @property
    def mean(self) -> Metrics:
        """Each score's mean over the images on which it is defined."""
        return Metrics(**(metric_values(from_counts(0, 0, 0, 0)) | self._means.result()))


def metric_values(scores: Metrics) -> dict[str, float]:
    return {field.name: getattr(scores, field.name) for field in fields(Metrics)}
