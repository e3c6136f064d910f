"""What a method learns from and scores: one patient's slides. It carries no label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coverslip.features.bag import Bag
from coverslip.units import Floats


@dataclass(frozen=True, eq=False)
class Case:
    """A patient's bags. Their tiles are numbered through, slide after slide."""

    patient: str
    bags: tuple[Bag, ...]

    @property
    def tiles(self) -> int:
        """The number of tiles over all slides."""
        return sum(bag.tiles for bag in self.bags)

    @property
    def mean(self) -> Floats:
        """The mean tile."""
        return self._over_tiles([bag.mean for bag in self.bags])

    @property
    def deviation(self) -> Floats:
        """Each feature's standard deviation over the tiles."""
        mean = self.mean
        squares = [bag.variance + (bag.mean - mean) ** 2 for bag in self.bags]
        return np.sqrt(self._over_tiles(squares))

    def _over_tiles(self, of_bags: Sequence[Floats]) -> Floats:
        return np.asarray(np.average(of_bags, axis=0, weights=[bag.tiles for bag in self.bags]))

    def features(self) -> Floats:
        """All tiles, shaped (tiles, width)."""
        parts = [bag.features() for bag in self.bags]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
