"""Dual-stream multiple-instance learning (Li, Li and Eliceiri, CVPR 2021)."""

import torch
from torch import Tensor, nn

from coverslip.networks.bags import (
    BagOutput,
    Bags,
    Supervision,
    hide_padding,
    masked_softmax,
    of_top_output,
    projection,
    rows_of,
)


class DsmilNetwork(nn.Module):
    """One stream finds each output's critical tile. The other weights tiles by likeness to it."""

    def __init__(
        self, width: int, outputs: int, hidden: int, dropout: float, *, two_scales: bool
    ) -> None:
        super().__init__()
        self.two_scales = two_scales
        self.project = projection(width * (2 if two_scales else 1), hidden, dropout)
        self.classify_tile = nn.Linear(hidden, outputs)
        self.query = nn.Sequential(nn.Linear(hidden, hidden), nn.Tanh())
        self.value = nn.Linear(hidden, hidden)
        self.classify_bag = nn.Linear(outputs * hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """At two scales, each fine tile is joined to its parent first."""
        tiles = bags.fine
        if self.two_scales:
            parents = bags.of_parents(bags.coarse.features)
            tiles = tiles.holding(torch.cat([tiles.features, parents], dim=-1))
        tiles = tiles.through(self.project)
        tile_logits = hide_padding(self.classify_tile(tiles.features), tiles.mask)
        of_critical, critical = tile_logits.max(dim=1)
        queries = tiles.through(self.query).features
        likeness = queries @ rows_of(queries, critical).mT / queries.shape[-1] ** 0.5
        attention = masked_softmax(likeness, tiles.mask)
        of_bag = self.classify_bag(self.value(attention.mT @ tiles.features).flatten(1))
        logits = (of_critical + of_bag) / 2

        def loss(supervision: Supervision) -> Tensor:
            return (supervision.loss(of_critical) + supervision.loss(of_bag)) / 2

        return BagOutput(logits, of_top_output(attention, logits), loss=loss)
