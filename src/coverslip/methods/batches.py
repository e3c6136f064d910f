"""From cases to the padded tensors that networks take."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from coverslip.features.case import Case
from coverslip.methods.scaling import Scaling
from coverslip.networks.bags import Tiles
from coverslip.units import Floats, Integers

_REMEMBERED_SHARE = 1 / 8


def batch_of(cases: Sequence[Case], scaling: Scaling, samples: Sequence[Integers | slice]) -> Tiles:
    """The sampled tiles of each case, standardised."""
    bags = [
        torch.from_numpy(scaling(case.features()[sample]))
        for case, sample in zip(cases, samples, strict=True)
    ]
    features = bags[0][None] if len(bags) == 1 else pad_sequence(bags, batch_first=True)
    sizes = torch.tensor([len(bag) for bag in bags])
    return Tiles(features, torch.arange(features.shape[1]) < sizes[:, None])


def jittered(tiles: Tiles, deviation: float) -> Tiles:
    """Shift each bag as a whole, so that a network cannot learn a patient by their overall look."""
    bags, _, width = tiles.features.shape
    return tiles.holding(tiles.features.add_(deviation * torch.randn(bags, 1, width)))


class TileSampler:
    """Draws a case's tiles afresh at each step, but keeps those that drew the most attention.

    A plain sample often misses the few tiles that decide a label. Once found, they stay.
    """

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self._size = size
        self._rng = rng
        self._remembered: dict[Case, Integers] = {}

    def draw(self, case: Case) -> Integers | slice:
        """Which tiles to train on this time."""
        if not self._size or case.tiles <= self._size:
            return slice(None)
        priority = self._rng.random(case.tiles)
        priority[self._remembered.get(case, [])] = -1
        return np.sort(np.argpartition(priority, self._size)[: self._size])

    def remember(self, case: Case, sample: Integers | slice, attention: Floats) -> None:
        """Note the attention that the sampled tiles got."""
        if not isinstance(sample, slice):
            ranking = np.argsort(-attention[: len(sample)])
            self._remembered[case] = sample[ranking[: int(self._size * _REMEMBERED_SHARE)]]
