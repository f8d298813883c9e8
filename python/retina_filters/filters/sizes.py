"""The Dolph-Chebyshev banks that the enhancement uses."""

import functools
from dataclasses import dataclass

import numpy as np

from retina_filters.filters.bank import FilterBank
from retina_filters.filters.dolph_chebyshev import dolph_chebyshev_bank

# Saved models record their sizes, but depend on this. It is the paper's 15° step.
BANK_ANGLES = 12


@dataclass(frozen=True)
class Sizes:
    """A Dolph-Chebyshev bank with evenly spaced scales."""

    smallest: float
    largest: float
    scales: int
    width: float
    length: float


PRESETS = {
    "drive": Sizes(1, 3, 5, 17, 11),
    "stare": Sizes(1, 3, 5, 17, 11),
    "hrf": Sizes(5, 9, 7, 51, 33),
}


def default_sizes(growth: float) -> Sizes:
    return Sizes(growth, 2.5 * growth, 3, 21 * growth, 16 * growth)


@functools.lru_cache(maxsize=32)
def bank_for(sizes: Sizes) -> FilterBank:
    scales = np.linspace(sizes.smallest, sizes.largest, sizes.scales)
    return dolph_chebyshev_bank(scales, sizes.width, sizes.length, BANK_ANGLES)
