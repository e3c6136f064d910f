"""Max pooling, alone or feeding a recurrent network (Campanella et al., Nature Medicine, 2019)."""

import torch
from torch import Tensor, nn

from coverslip.networks.bags import (
    BagOutput,
    Bags,
    Supervision,
    Tiles,
    hide_padding,
    masked_softmax,
    projection,
    rows_of,
)


class MaxNetwork(nn.Module):
    """Classifies each tile. Each of a bag's logits is the highest among its tiles."""

    def __init__(self, width: int, outputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.project = projection(width, hidden, dropout)
        self.classify_tile = nn.Linear(hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """A tile's attention follows its highest logit."""
        return self.pool(bags.fine.through(self.project))

    def pool(self, tiles: Tiles) -> BagOutput:
        """The answer for tiles that are already projected."""
        tile_logits = self.classify_tile(tiles.features)
        logits = hide_padding(tile_logits, tiles.mask).amax(dim=1)
        return BagOutput(logits, masked_softmax(tile_logits.amax(dim=2), tiles.mask), tile_logits)


class RnnNetwork(MaxNetwork):
    """Max pooling ranks the tiles, and a recurrent network reads the top ones, best last."""

    def __init__(self, width: int, outputs: int, hidden: int, dropout: float, top: int) -> None:
        super().__init__(width, outputs, hidden, dropout)
        self.top = top
        self.cell = nn.RNNCell(hidden, hidden, nonlinearity="relu")
        self.classify = nn.Linear(hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """The ranking learns from its own max-pooled loss, in the same steps."""
        tiles = bags.fine.through(self.project)
        pooled = self.pool(tiles)
        ranks = hide_padding(pooled.attention, tiles.mask)
        best = ranks.topk(min(self.top, ranks.shape[1]), dim=1).indices
        state = torch.zeros_like(tiles.features[:, 0])
        # A recurrent network remembers its last input best.
        for step, tile in reversed(list(enumerate(rows_of(tiles.features, best).unbind(dim=1)))):
            state = torch.where(tiles.mask[:, step, None], self.cell(tile, state), state)
        logits = self.classify(state)

        def loss(supervision: Supervision) -> Tensor:
            return (supervision.loss(logits) + supervision.loss(pooled.logits)) / 2

        return BagOutput(logits, pooled.attention, pooled.tile_logits, loss)
