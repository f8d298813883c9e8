"""Scores a method over a data set, and writes the tables and the plots."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.parallel import Progress, silently, work_through
from retina_filters.datasets.sample import Sample
from retina_filters.files.names import ERRORS
from retina_filters.files.tables import Cell, write_table
from retina_filters.files.write import write_atomically, write_image
from retina_filters.measurement.traits import measure
from retina_filters.photograph.drawing import error_overlay
from retina_filters.photograph.fov import detect_fov
from retina_filters.scoring.agreement import TRAITS, agreement_values, defined
from retina_filters.scoring.cal import cal
from retina_filters.scoring.intervals import intervals
from retina_filters.scoring.pixels import (
    Scores,
    as_mask_or_map,
    binarise,
    evaluate,
    from_counts,
    ratio,
)
from retina_filters.scoring.plots import plot_bland_altman, plot_curves
from retina_filters.scoring.pool import Pool, metric_values
from retina_filters.scoring.predictors import Predictor
from retina_filters.scoring.robustness import robustness

REGIONS = ("published", "detected", "frame")
ALL = "all"
COUNTS = ("tp", "fp", "fn", "tn")
OUTPUTS = ("scores.csv", "summary.csv", "agreement.csv", "roc.png", "bland-altman.png")


@dataclass(frozen=True)
class ImageResult:
    sample: Sample
    region: str
    scores: Scores
    structure: dict[str, float]
    traits: dict[str, float]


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
    traits: dict[str, float] = {}
    for prefix, mask in (("", found), ("label_", truth)):
        measured = measure(mask, fov=region, img=img, threads=threads)
        traits |= {prefix + name: getattr(measured, name) for name in TRAITS}
    return ImageResult(sample, region_kind, scores, structure, traits)


class ScoringError(RuntimeError):
    """An image could not be scored. Scores over the rest would pass for the whole set's."""


@dataclass
class Group:
    """The images that share a value of the grouping column."""

    pool: Pool = field(default_factory=Pool)
    rows: list[dict[str, Cell]] = field(default_factory=list)
    patients: list[Hashable] = field(default_factory=list)
    missing: int = 0

    def table(self, names: Sequence[str]) -> Array:
        return np.array([[row[name] for name in names] for row in self.rows], float)

    def pairs(self, trait: str) -> Array:
        return self.table([trait, f"label_{trait}"])

    def pooled(self) -> dict[str, float]:
        def from_rows(counts: Array) -> dict[str, float]:
            return metric_values(from_counts(*counts.sum(axis=0).tolist()))

        bounds = intervals(from_rows, self.table(COUNTS), self.patients)
        return metric_values(self.pool.pooled) | bounds

    def means(self, names: Sequence[str]) -> dict[str, float]:
        """Each over the images on which it is defined."""

        def from_rows(values: Array) -> dict[str, float]:
            sums, counts = np.nansum(values, axis=0), np.isfinite(values).sum(axis=0)
            return dict(zip(names, map(ratio, sums.tolist(), counts.tolist()), strict=True))

        values = self.table(names)
        return from_rows(values) | intervals(from_rows, values, self.patients)


class Study:
    """Keeps one row for each image, and sums them up for all images and for each group."""

    def __init__(self, group_column: str = "group") -> None:
        self.rows: list[dict[str, Cell]] = []
        self._group_column = group_column
        self._groups: dict[str, Group] = defaultdict(Group)
        self._averaged: list[str] = []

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
        sample, scores = result.sample, result.scores
        averaged = metric_values(scores) | result.structure
        row: dict[str, Cell] = {
            "file": sample.name,
            "group": sample.columns.get(self._group_column, ""),
            "region": result.region,
            "threshold": scores.threshold,
            **averaged,
            "tp": scores.true_positives,
            "fp": scores.false_positives,
            "fn": scores.false_negatives,
            "tn": scores.true_negatives,
            **result.traits,
        }
        self._averaged = list(averaged)
        self.rows.append(row)
        for group in self._groups_of(sample):
            group.pool.add(scores)
            group.rows.append(row)
            group.patients.append(sample.columns.get("patient", "").casefold() or sample)

    def add_missing(self, samples: Sequence[Sample]) -> None:
        """Count images that have no prediction. No score includes them."""
        for sample in samples:
            for group in self._groups_of(sample):
                group.missing += 1

    def summary(self) -> list[dict[str, Cell]]:
        """A pooled row and a mean row for each group. Scores of structure have only a mean."""
        rows: list[dict[str, Cell]] = []
        for name, group in self._sorted_groups():
            pooled, means = (
                (group.pooled(), group.means(self._averaged)) if group.rows else ({}, {})
            )
            for over, values in (("pooled", pooled), ("mean", means)):
                heading: dict[str, Cell] = {"group": name, "images": len(group.rows), "over": over}
                # The scores keep their columns, and the bounds of their intervals follow them.
                scores = {score: values.get(score) for score in self._averaged}
                rows.append({**heading, **scores, "missing": group.missing, **values})
        return rows

    def agreement(self) -> list[dict[str, Cell]]:
        """A row for each group and trait: the predictions' values against the labels'."""
        rows: list[dict[str, Cell]] = []
        for name, group in self._sorted_groups():
            for trait in TRAITS if group.rows else ():
                pairs = group.pairs(trait)
                labelled = defined(pairs)[:, 1]
                rows.append(
                    {
                        "group": name,
                        "trait": trait,
                        "images": len(labelled),
                        "label_mean": ratio(float(labelled.sum()), len(labelled)),
                        **agreement_values(pairs),
                        **intervals(agreement_values, pairs, group.patients),
                    }
                )
        return rows

    def write(self, folder: Path) -> tuple[list[dict[str, Cell]], list[dict[str, Cell]]]:
        """Returns the summary and the agreement."""
        scores_file, summary_file, agreement_file, curves_file, differences_file = (
            folder / name for name in OUTPUTS
        )
        summary, agreement = self.summary(), self.agreement()
        write_table(scores_file, self.rows)
        write_table(summary_file, summary)
        write_table(agreement_file, agreement)
        pooled = {name: group.pool.pooled for name, group in self._sorted_groups() if group.rows}
        write_atomically(curves_file, plot_curves(pooled))
        pairs = {trait: self._groups[ALL].pairs(trait) for trait in TRAITS}
        write_atomically(differences_file, plot_bland_altman(pairs))
        return summary, agreement

    def _groups_of(self, sample: Sample) -> list[Group]:
        value = sample.columns.get(self._group_column)
        names = [ALL, f"{self._group_column}={value}"] if value else [ALL]
        return [self._groups[name] for name in names]

    def _sorted_groups(self) -> list[tuple[str, Group]]:
        return sorted(self._groups.items(), key=lambda item: (item[0] != ALL, item[0]))
