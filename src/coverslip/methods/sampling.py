"""Choosing the tiles of a large bag that a training step sees."""

from collections.abc import Sequence

import numpy as np

from coverslip.features.case import Case
from coverslip.methods.batches import Batcher, Sample
from coverslip.units import Floats, Integers

_REMEMBERED_SHARE, _UNUSUAL_SHARE = 1 / 8, 1 / 16
# Networks that look at neighbours get whole blocks of this side, which hold whole families too.
_BLOCK_SIDE = 8


class TileSampler:
    """Draws a case's tiles afresh at each step, but keeps those that drew the most attention.

    A plain sample often misses the few tiles that decide a label. So a slide's most unusual tiles
    are always in it, and others stay once they are found.
    """

    def __init__(self, size: int, batcher: Batcher, rng: np.random.Generator) -> None:
        self._size = size
        self._in_blocks, self._two_scales = batcher.with_places, batcher.coarse is not None
        self._rng = rng
        self._remembered: dict[Case, Integers] = {}

    def draw(self, case: Case) -> Sample:
        """Which tiles to train on this time."""
        if not self._size or case.tiles <= self._size:
            return Sample()
        unusual = case.unusual(self._count(_UNUSUAL_SHARE))
        fine = self._choose(case, np.r_[unusual, self._remembered.get(case, unusual)])
        if not self._two_scales or case.coarse.tiles <= self._size:
            return Sample(fine)
        return Sample(fine, self._choose(case.coarse, case.parents[fine]))

    def remember(self, cases: Sequence[Case], samples: Sequence[Sample], attention: Floats) -> None:
        """Note the attention, (cases, tiles), that the sampled tiles got."""
        count = self._count(_REMEMBERED_SHARE)
        for case, (rows, _), of_case in zip(cases, samples, attention, strict=True):
            if not isinstance(rows, slice):
                self._remembered[case] = rows[np.argsort(-of_case[: len(rows)])[:count]]

    def _count(self, share: float) -> int:
        return int(self._size * share / (_BLOCK_SIDE**2 if self._in_blocks else 1))

    def _choose(self, case: Case, required: Integers) -> Integers:
        groups = np.arange(case.tiles)
        if self._in_blocks:
            blocks = case.places // (1, _BLOCK_SIDE, _BLOCK_SIDE)
            keys = np.ravel_multi_index(tuple(blocks.T), blocks.max(axis=0) + 1)
            groups = np.unique(keys, return_inverse=True)[1]
        of_group = self._rng.random(groups.max() + 1)
        of_group[groups[required]] = -1
        priority = of_group[groups]
        return np.flatnonzero(priority <= np.partition(priority, self._size - 1)[self._size - 1])
