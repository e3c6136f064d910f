"""Standardising features by the training patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coverslip.features.bag import Bag
from coverslip.units import Floats

# A feature that barely varies in training would otherwise be blown up wherever it does vary.
_VARIANCE_FLOOR = 0.01


@dataclass(frozen=True)
class Scaling:
    """A mean and a deviation for each feature."""

    mean: Floats
    deviation: Floats

    @classmethod
    def of_rows(cls, rows: Floats, variance_within: Floats | float = 0) -> Self:
        """From rows (cases, width), each of which may stand for tiles that vary around it."""
        variance = rows.var(axis=0) + variance_within
        deviation = np.sqrt(variance + _VARIANCE_FLOOR * np.median(variance))
        deviation[deviation < 1e-12] = 1
        return cls(rows.mean(axis=0).astype(np.float32), deviation.astype(np.float32))

    @classmethod
    def centring(cls, rows: Floats) -> Self:
        """For indicators, where dividing by the deviation would make a rare level loud."""
        return cls(rows.mean(axis=0), np.ones(rows.shape[1]))

    @classmethod
    def of_tiles(cls, bags: Sequence[Bag]) -> Self:
        """From the tiles of these slides, each slide counting the same."""
        within = np.mean([bag.variance for bag in bags], axis=0)
        return cls.of_rows(np.array([bag.mean for bag in bags]), within)

    def __call__(self, features: Floats, out: Floats | None = None) -> Floats:
        """Standardise (..., width)."""
        scaled: Floats = np.subtract(features, self.mean, out=out)
        scaled /= self.deviation
        return scaled
