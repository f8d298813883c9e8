"""Training and test splits. None of them puts one patient on both sides."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from retina_filters.base.checks import check_int
from retina_filters.datasets.sample import Sample


class Fold(NamedTuple):
    """One split of a data set.

    Attributes
    ----------
    train, test : list of Sample
        No patient is in both.
    """

    train: list[Sample]
    test: list[Sample]


def in_split(samples: Sequence[Sample], split: str) -> list[Sample]:
    chosen = [sample for sample in samples if split in ("all", sample.columns.get("split"))]
    if not chosen:
        known = sorted({"all"} | {sample.columns.get("split") or "all" for sample in samples})
        raise ValueError(f"split must be one of {', '.join(known)} for this data; got {split!r}")
    return chosen


def standard_split(samples: Sequence[Sample]) -> Fold:
    """The publisher's or the customary split, or a manifest's `split` column.

    Parameters
    ----------
    samples : sequence of Sample
        From `load_dataset`.

    Returns
    -------
    Fold
        The samples whose split is "train", and those whose split is "test".

    Examples
    --------
    >>> import retina_filters as rf
    >>> from pathlib import Path
    >>> samples = [
    ...     rf.datasets.Sample(name, Path(name), None, columns={"split": split})
    ...     for name, split in [("a", "train"), ("b", "test")]
    ... ]
    >>> [sample.name for sample in rf.datasets.standard_split(samples).test]
    ['b']
    """
    for patient in _patients(samples):
        if {"train", "test"} <= {sample.columns.get("split") for sample in patient}:
            raise ValueError(f"patient {patient[0].columns['patient']} is in both train and test")
    return Fold(in_split(samples, "train"), in_split(samples, "test"))


def leave_one_out(samples: Sequence[Sample]) -> list[Fold]:
    """One fold for each patient, or for each photograph where patients are not known.

    Parameters
    ----------
    samples : sequence of Sample
        From `load_dataset`.

    Returns
    -------
    list of Fold
        Each tests on one patient, and trains on the rest.

    Examples
    --------
    >>> import retina_filters as rf
    >>> from pathlib import Path
    >>> samples = [rf.datasets.Sample(name, Path(name), None) for name in "abcd"]
    >>> [len(fold.train) for fold in rf.datasets.leave_one_out(samples)]
    [3, 3, 3, 3]
    """
    return _folds(samples, _patients(samples))


def k_fold(
    samples: Sequence[Sample], folds: int = 5, *, stratify: str = "group", seed: int = 0
) -> list[Fold]:
    """Deal patients into folds, spreading each value of the column `stratify` evenly.

    Parameters
    ----------
    samples : sequence of Sample
        From `load_dataset`.
    folds : int
        From 2 to the number of patients.
    stratify : str
        The name of a column.
    seed : int
        The same seed gives the same folds.

    Returns
    -------
    list of Fold
        Each sample is tested in one of them.

    Examples
    --------
    >>> import retina_filters as rf
    >>> from pathlib import Path
    >>> samples = [rf.datasets.Sample(name, Path(name), None) for name in "abcd"]
    >>> [len(fold.test) for fold in rf.datasets.k_fold(samples, 2)]
    [2, 2]
    """
    patients = _patients(samples)
    tests: list[list[Sample]] = [[] for _ in range(check_int("folds", folds, 2, len(patients)))]
    if stratify != "group":
        require_column(samples, stratify)
    random.Random(seed).shuffle(patients)
    dealt: dict[str | None, Counter[int]] = defaultdict(Counter)
    for patient in sorted(patients, key=len, reverse=True):
        stratum = dealt[patient[0].columns.get(stratify)]
        _, _, fold = min((stratum[fold], len(test), fold) for fold, test in enumerate(tests))
        stratum[fold] += len(patient)
        tests[fold] += patient
    return _folds(samples, tests)


def require_column(samples: Sequence[Sample], column: str) -> None:
    known = sorted({name for sample in samples for name in sample.columns})
    if column not in known:
        raise ValueError(f"the data has no column {column!r}; it has {', '.join(known) or 'none'}")


def _patients(samples: Sequence[Sample]) -> list[list[Sample]]:
    patients: dict[str | Sample, list[Sample]] = defaultdict(list)
    for sample in samples:
        patients[sample.columns.get("patient", "").casefold() or sample].append(sample)
    return list(patients.values())


def _folds(samples: Sequence[Sample], tests: list[list[Sample]]) -> list[Fold]:
    return [
        Fold([one for one in samples if one not in held], [one for one in samples if one in held])
        for held in map(set, tests)
    ]
