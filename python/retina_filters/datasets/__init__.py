"""Labelled photographs: the standard sets, and your own."""

from retina_filters.datasets.load import load_dataset
from retina_filters.datasets.sample import DatasetError, Sample
from retina_filters.datasets.splits import Fold, k_fold, leave_one_out, standard_split
from retina_filters.photograph.sample import sample_photograph

__all__ = [
    "DatasetError",
    "Fold",
    "Sample",
    "k_fold",
    "leave_one_out",
    "load_dataset",
    "sample_photograph",
    "standard_split",
]

for _class in (DatasetError, Fold, Sample):
    _class.__module__ = __name__  # so that a pickle outlives a move of the class's file
