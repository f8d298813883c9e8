"""A study's figures, as PNG."""

import math
from collections.abc import Mapping

from retina_filters.base.arrays import Array
from retina_filters.files.write import encode_figure
from retina_filters.scoring.agreement import agreement
from retina_filters.scoring.pixels import Scores

DPI = 120


def plot_curves(scores_by_group: Mapping[str, Scores]) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure((10, 5), layout="constrained")
    roc, recall = figure.subplots(1, 2)
    for group, scores in scores_by_group.items():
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
    return encode_figure(figure, DPI)


def plot_bland_altman(pairs_by_trait: Mapping[str, Array]) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure((3.6 * len(pairs_by_trait), 3.8), layout="constrained")
    for index, (trait, pairs) in enumerate(pairs_by_trait.items(), start=1):
        axes = figure.add_subplot(1, len(pairs_by_trait), index)
        found = agreement(pairs)
        axes.axhline(0, color="0.8")
        axes.axhline(found.bias, color="black")
        for limit in (found.lower_limit, found.upper_limit):
            axes.axhline(limit, color="black", linestyle="--")
        axes.plot(pairs.mean(axis=1), pairs[:, 0] - pairs[:, 1], "o", markersize=4)
        axes.set(title=trait, xlabel="Mean of the two", ylabel="Prediction less label")
        axes.locator_params(axis="x", nbins=4)
    figure.suptitle("One dot a photograph; lines mark the bias and the 95% limits of agreement")
    return encode_figure(figure, DPI)
