"""Confidence intervals over photographs, by the percentile bootstrap."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from retina_filters.base.arrays import Array

RESAMPLES = 2000
BOUNDS = {"low": 0.025, "high": 0.975}


def intervals(
    statistics: Callable[[Array], Mapping[str, float]], table: Array, patients: Sequence[Hashable]
) -> dict[str, float]:
    """NAME_low and NAME_high for each of a table's statistics, where it has two patients or more.

    A patient's rows are drawn together, since two eyes are less evidence than two people.
    """
    rows_by_patient = defaultdict(list)
    for row, patient in enumerate(patients):
        rows_by_patient[patient].append(row)
    clusters = list(rows_by_patient.values())
    if len(clusters) < 2:
        return {}
    random = np.random.default_rng(0)
    values = defaultdict(list)
    for _ in range(RESAMPLES):
        drawn = random.integers(len(clusters), size=len(clusters)).tolist()
        resample = table[[row for cluster in drawn for row in clusters[cluster]]]
        for name, value in statistics(resample).items():
            if np.isfinite(value):
                values[name].append(value)
    return {
        f"{name}_{bound}": float(np.quantile(found, share))
        for name, found in values.items()
        for bound, share in BOUNDS.items()
    }
