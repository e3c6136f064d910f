"""Choosing the tiles of a large bag that a training step sees."""

import numpy as np

from coverslip.features.case import Case
from coverslip.methods.batches import Batcher, Rows, Sample
from coverslip.units import Floats, Integers

_REMEMBERED_SHARE = 1 / 8
# Networks that look at neighbours get whole blocks of this side, which hold whole families too.
_BLOCK_SIDE = 8


class TileSampler:
    """Draws a case's tiles afresh at each step, but keeps those that drew the most attention.

    A plain sample often misses the few tiles that decide a label. Once found, they stay.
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
        fine = self._choose(case, self._remembered.get(case, np.empty(0, np.int64)))
        if not self._two_scales or case.coarse.tiles <= self._size:
            return Sample(fine)
        return Sample(fine, self._choose(case.coarse, case.parents[fine]))

    def remember(self, case: Case, sample: Sample, attention: Floats) -> None:
        """Note the attention that the sampled tiles got."""
        rows: Rows = sample.fine
        if not isinstance(rows, slice):
            count = self._size * _REMEMBERED_SHARE / (_BLOCK_SIDE**2 if self._in_blocks else 1)
            self._remembered[case] = rows[np.argsort(-attention[: len(rows)])[: int(count)]]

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
