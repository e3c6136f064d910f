"""A vision transformer over a bag's tiles, with no position encoding."""

from torch import nn

from coverslip.networks.bags import BagOutput, Bags, projection
from coverslip.networks.transformer import TileTransformer


class VitNetwork(nn.Module):
    """A linear classifier on the class token."""

    def __init__(
        self, width: int, outputs: int, hidden: int, dropout: float, heads: int, layers: int
    ) -> None:
        super().__init__()
        self.project = projection(width, hidden, dropout)
        self.transformer = TileTransformer(hidden, heads, layers, dropout)
        self.classify = nn.Linear(hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """A tile's attention is the class token's, in the last layer."""
        summary, attention = self.transformer(bags.fine.through(self.project))
        return BagOutput(self.classify(summary), attention)
