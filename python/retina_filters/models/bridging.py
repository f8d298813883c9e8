"""Makes whole trees of the pieces that a threshold leaves."""

from dataclasses import dataclass

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, FloatImage, Mask
from retina_filters.base.checks import check_float
from retina_filters.models.prepared import Prepared

NEIGHBOURS = np.array([(-1, 0), (0, -1), (0, 1), (1, 0)])


@dataclass(frozen=True)
class Bridging:
    """Lengths and areas are in the network's pixels.

    A bridge follows the most probable path between two pieces. It never crosses a probability of
    `faintest` or less, and the sum of −log(probability) along it is at most `max_cost`. Pieces that
    still have less than `min_area` are dropped.

    Both steps change the probability map, so that the mask is still the map above its threshold.
    """

    faintest: float = 0.1
    max_cost: float = 15
    min_area: float = 70

    def __post_init__(self) -> None:
        check_float("faintest", self.faintest, 0, 1)
        check_float("max_cost", self.max_cost, 0)
        check_float("min_area", self.min_area, 0, 2**20)

    def restore(
        self, prepared: Prepared, output: FloatImage, threshold: float, inside: Mask, threads: int
    ) -> tuple[Mask, FloatImage]:
        """A network's output at the photograph's size, as a mask and a map. It changes `output`."""
        enlarged = prepared.enlargement
        if enlarged < 1:  # bridges are built on the coarser of the two grids
            bridges = self._raise_bridges(output, threshold, self.max_cost, threads)
            # Shoulders at the threshold keep a bridge whole as the map grows.
            beside = (bridges[:, None] + NEIGHBOURS).clip(0, np.subtract(output.shape, 1))
            np.maximum.at(output, tuple(beside.T), np.float32(threshold))
            probability = prepared.restore(output, inside, threads)
        else:
            probability = prepared.restore(output, inside, threads)
            self._raise_bridges(probability, threshold, self.max_cost / enlarged, threads)

        min_area = min(round(self.min_area / enlarged**2), probability.size)
        return _core.threshold_map(probability, threshold, min_area, threads), probability

    def _raise_bridges(
        self, probability: FloatImage, threshold: float, max_cost: float, threads: int
    ) -> Array:
        """Gives the row and the column of each of their pixels."""
        bridges = _core.find_bridges(probability, threshold, self.faintest, max_cost, threads)
        probability[tuple(bridges.T)] = (1 + threshold) / 2
        return bridges
