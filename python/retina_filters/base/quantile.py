"""Order statistics of many pixels."""

import numpy as np

from retina_filters.base.arrays import Array


def quantile(values: Array, share: float) -> float:
    """`np.quantile` of one share. NumPy vectorises a partition only at a single place."""
    position = share * (values.size - 1)
    rank = int(position)
    ordered = np.partition(values, rank, axis=None)
    low = float(ordered[rank])
    return (
        low + (position - rank) * (float(ordered[rank + 1 :].min()) - low)
        if rank < position
        else low
    )
