"""What bag networks take and give."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Tiles:
    """A batch of bags at one scale, padded at the end to the longest."""

    features: Tensor
    """(bags, tiles, width). What padding holds never matters."""
    mask: Tensor
    """(bags, tiles), true for real tiles."""
    places: Tensor | None = None
    """(bags, tiles, 3): each tile's slide, row and column, for networks that ask for them."""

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
        return replace(self, features=features)

    def through(self, layer: Callable[[Tensor], Tensor]) -> Self:
        """The same tiles after a layer that treats each alone."""
        return self.holding(self.padded(layer(self.packed())))

    def after(self, tokens: Tensor) -> "Tiles":
        """A sequence of `tokens` (bags or 1, count, width), and then the tiles."""
        tokens = tokens.expand(len(self.mask), -1, -1)
        mask = torch.cat([self.mask.new_ones(tokens.shape[:2]), self.mask], dim=1)
        return Tiles(torch.cat([tokens, self.features], dim=1), mask)


@dataclass(frozen=True)
class Bags:
    """A batch of patients. With one scale, each tile is its own parent."""

    fine: Tiles
    coarse: Tiles
    parents: Tensor
    """(bags, fine tiles): the position of each fine tile's parent among the coarse ones."""

    def of_parents(self, values: Tensor) -> Tensor:
        """For each fine tile, its parent's row of `values` (bags, coarse tiles, ...)."""
        return rows_of(values, self.parents)


@dataclass(frozen=True)
class Supervision:
    """What a network may know of a training batch's labels, whatever the task."""

    loss: Callable[[Tensor], Tensor]
    """The task's loss of any logits (bags, outputs)."""
    classes: Tensor | None
    """(bags,), in tasks that have classes."""


@dataclass(frozen=True)
class BagOutput:
    """A network's answer for a batch of bags."""

    logits: Tensor
    """(bags, outputs)."""
    attention: Tensor
    """(bags, fine tiles): each tile's share of the bag, summing to 1."""
    tile_logits: Tensor | None = None
    """(bags, fine tiles, outputs), from networks that judge each tile."""
    loss: Callable[[Supervision], Tensor] | None = None
    """From networks that are trained on more than the loss of their logits."""

    def training_loss(self, supervision: Supervision) -> Tensor:
        """What training lowers."""
        return self.loss(supervision) if self.loss else supervision.loss(self.logits)


def projection(width: int, hidden: int, dropout: float) -> nn.Module:
    """The first layer of most bag networks, applied to each tile alone."""
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Dropout(dropout))


def hide_padding(scores: Tensor, mask: Tensor) -> Tensor:
    """Put minus infinity in the padding of `scores` (bags, tiles, ...)."""
    return scores.masked_fill(~mask.view(*mask.shape, *[1] * (scores.ndim - 2)), -torch.inf)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the real tiles of each bag."""
    return hide_padding(scores, mask).softmax(dim=1)


def rows_of(values: Tensor, positions: Tensor) -> Tensor:
    """Each bag's rows of `values` (bags, tiles, ...) at `positions` (bags, count)."""
    rows = positions + values.shape[1] * torch.arange(len(values))[:, None]
    chosen = values.flatten(0, 1).index_select(0, rows.flatten())
    return chosen.view(*positions.shape, *values.shape[2:])


def of_top_output(values: Tensor, logits: Tensor) -> Tensor:
    """From `values` (bags, tiles, outputs), each bag's column for its highest logit."""
    return values[torch.arange(len(values)), :, logits.argmax(dim=1)]
