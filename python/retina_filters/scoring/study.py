"""Scores a method over a data set, and writes the tables and the plot."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from retina_filters.base.parallel import Progress, silently, work_through
from retina_filters.datasets.sample import Sample
from retina_filters.files.names import ERRORS
from retina_filters.files.tables import Cell, write_table
from retina_filters.files.write import encode_figure, write_atomically, write_image
from retina_filters.photograph.drawing import error_overlay
from retina_filters.photograph.fov import detect_fov
from retina_filters.scoring.cal import cal
from retina_filters.scoring.pixels import Scores, as_mask_or_map, binarise, evaluate
from retina_filters.scoring.pool import Means, Pool, metric_values
from retina_filters.scoring.predictors import Predictor
from retina_filters.scoring.robustness import robustness

REGIONS = ("published", "detected", "frame")
ALL = "all"


@dataclass(frozen=True)
class ImageResult:
    sample: Sample
    region: str
    scores: Scores
    structure: dict[str, float]


def score_sample(
    sample: Sample, predict: Predictor, region_kind: str, overlays: Path | None, threads: int
) -> ImageResult:
    img, truth, region = sample.read_files()
    if region_kind == "frame":
        region = np.ones_like(truth)
    elif region_kind == "detected" or region is None:
        region_kind, region = "detected", detect_fov(img, threads=threads).mask
    prediction, threshold = predict(sample, img, threads)
    values = as_mask_or_map(prediction, truth.shape)
    found, cut = binarise(values, region, threshold)
    tree = cal(found, truth, fov=region, threads=threads)
    hard = asdict(robustness(img, found, truth, fov=region))
    structure = {
        "cal": tree.score,
        "cal_connectivity": tree.connectivity,
        "cal_area": tree.area,
        "cal_length": tree.length,
        "cl_dice": tree.cl_dice,
    } | {name: value for name, value in hard.items() if name.endswith("sensitivity")}
    if overlays:
        write_image(overlays / (sample.name + ERRORS), error_overlay(img, found, truth, region))
    scores = evaluate(values, truth, fov=region, threshold=cut)
    return ImageResult(sample, region_kind, scores, structure)


class ScoringError(RuntimeError):
    """An image could not be scored. Scores over the rest would pass for the whole set's."""


class Study:
    """Keeps one row for each image, and running totals for all of them and for each group."""

    def __init__(self, group_column: str = "group") -> None:
        self.rows: list[dict[str, Cell]] = []
        self._group_column = group_column
        self._pools: dict[str, Pool] = defaultdict(Pool)
        self._structure: dict[str, Means] = defaultdict(Means)

    def score(
        self,
        samples: Sequence[Sample],
        predict: Predictor,
        region: str,
        overlays: Path | None,
        threads: int,
        progress: Progress = silently,
    ) -> None:
        def work(sample: Sample, cores: int) -> ImageResult:
            return score_sample(sample, predict, region, overlays, cores)

        for outcome in progress(work_through(samples, work, threads), len(samples)):
            if outcome.result is None:
                raise ScoringError(outcome.reason)
            self.add(outcome.result)

    def add(self, result: ImageResult) -> None:
        scores, column = result.scores, self._group_column
        value = result.sample.columns.get(column, "")
        for group in (ALL, f"{column}={value}") if value else (ALL,):
            self._pools[group].add(scores)
            self._structure[group].add(result.structure)
        self.rows.append(
            {
                "file": result.sample.name,
                "group": value,
                "region": result.region,
                "threshold": scores.threshold,
                **metric_values(scores),
                **result.structure,
                "tp": scores.true_positives,
                "fp": scores.false_positives,
                "fn": scores.false_negatives,
                "tn": scores.true_negatives,
            }
        )

    def summary(self) -> list[dict[str, Cell]]:
        """A pooled row and a mean row for each group. Scores of structure have only a mean."""
        rows: list[dict[str, Cell]] = []
        for group in sorted(self._pools, key=lambda group: (group != ALL, group)):
            pool = self._pools[group]
            means = metric_values(pool.mean) | self._structure[group].result()
            for over, values in (("pooled", metric_values(pool.pooled)), ("mean", means)):
                rows.append({"group": group, "images": pool.images, "over": over, **values})
        return rows

    def write(self, folder: Path) -> None:
        write_table(folder / "scores.csv", self.rows)
        write_table(folder / "summary.csv", self.summary())
        write_atomically(folder / "roc.png", self._plot())

    def _plot(self) -> bytes:
        from matplotlib.figure import Figure

        figure = Figure((10, 5), layout="constrained")
        roc, recall = figure.subplots(1, 2)
        for group, pool in self._pools.items():
            scores = pool.pooled
            area = "" if math.isnan(scores.auc) else f", AUC {scores.auc:.4f}"
            label = (group + area).replace("$", r"\$")
            (dot,) = roc.plot(1 - scores.specificity, scores.sensitivity, "o", label=label)
            colour = dot.get_color()
            recall.plot(scores.sensitivity, scores.precision, "o", color=colour)
            if curves := scores.curves:
                roc.plot(curves.false_positive_rate, curves.sensitivity, color=colour)
                recall.plot(curves.sensitivity, curves.precision, color=colour)
        roc.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
        recall.set(xlabel="Sensitivity", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.01))
        roc.legend(loc="lower right")
        figure.suptitle("Pooled over pixels; dots mark the threshold used")
        return encode_figure(figure, 120)
