"""What bag networks take and give."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class Tiles:
    """A batch of bags, padded to the longest."""

    features: Tensor
    """(bags, tiles, width). What padding holds never matters."""
    mask: Tensor
    """(bags, tiles), true for real tiles."""

    def packed(self) -> Tensor:
        """The real tiles alone, (all tiles, width), so that no work is spent on padding."""
        return self.features.flatten(0, 1) if self.mask.all() else self.features[self.mask]

    def padded(self, packed: Tensor) -> Tensor:
        """Undo `packed` for any values of the tiles, with zeros as padding."""
        if self.mask.all():
            return packed.view(*self.mask.shape, *packed.shape[1:])
        return packed.new_zeros(*self.mask.shape, *packed.shape[1:]).index_put((self.mask,), packed)

    def holding(self, features: Tensor) -> Self:
        """The same tiles with other features."""
        return type(self)(features, self.mask)


@dataclass(frozen=True)
class BagOutput:
    """A network's answer for a batch of bags."""

    logits: Tensor
    """(bags, outputs)."""
    attention: Tensor
    """(bags, tiles): each tile's share of the bag, summing to 1."""
    tile_logits: Tensor | None = None
    """(bags, tiles, outputs), from networks whose logits are the mean of these."""


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the real tiles of each bag. `scores` is (bags, tiles, ...)."""
    hidden = ~mask.view(*mask.shape, *[1] * (scores.ndim - 2))
    return scores.masked_fill(hidden, -torch.inf).softmax(dim=1)
