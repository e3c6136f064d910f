"""Clustering-constrained attention (Lu et al., Nature Biomedical Engineering, 2021)."""

from torch import Tensor, nn

from coverslip.networks.abmil import GatedAttention
from coverslip.networks.bags import (
    BagOutput,
    Bags,
    Supervision,
    masked_softmax,
    of_top_output,
    projection,
)
from coverslip.networks.instances import InstanceLoss

_BAG_SHARE = 0.7


class ClamNetwork(nn.Module):
    """Attention with one branch or a branch for each output, and an instance loss."""

    def __init__(
        self,
        width: int,
        outputs: int,
        hidden: int,
        dropout: float,
        branches: int,
        instances: InstanceLoss | None,
    ) -> None:
        super().__init__()
        self.project = projection(width, hidden, dropout)
        self.attention = GatedAttention(hidden, hidden // 2, branches)
        self.classify = nn.Linear(hidden, outputs)
        self.instances = instances

    def forward(self, bags: Bags) -> BagOutput:
        """With several branches, the attention shown is that of the highest output."""
        tiles = bags.fine.through(self.project)
        scores = tiles.through(self.attention).features
        tile_logits = self.classify(tiles.features)
        attention = masked_softmax(scores, tiles.mask).expand_as(tile_logits)
        logits = (attention * tile_logits).sum(dim=1)

        def loss(supervision: Supervision) -> Tensor:
            if self.instances is None:
                return supervision.loss(logits)
            of_tiles: Tensor = self.instances(tiles, scores, supervision.classes)
            return _BAG_SHARE * supervision.loss(logits) + (1 - _BAG_SHARE) * of_tiles

        return BagOutput(logits, of_top_output(attention, logits), loss=loss)
