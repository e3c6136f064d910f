"""Attention-based multiple-instance learning, with gated attention (Ilse et al., ICML 2018)."""

from torch import Tensor, nn

from coverslip.networks.bags import BagOutput, Bags, masked_softmax, projection


class GatedAttention(nn.Module):
    """Scores each tile h as w · (tanh(V h) * sigmoid(U h))."""

    def __init__(self, width: int, hidden: int, branches: int = 1) -> None:
        super().__init__()
        self.value_and_gate = nn.Linear(width, 2 * hidden)
        self.score = nn.Linear(hidden, branches, bias=False)

    def forward(self, tiles: Tensor) -> Tensor:
        """Map (..., width) to (..., branches)."""
        value, gate = self.value_and_gate(tiles).chunk(2, dim=-1)
        scores: Tensor = self.score(value.tanh() * gate.sigmoid())
        return scores


class AbmilNetwork(nn.Module):
    """A linear classifier on the attention-weighted mean of the projected tiles."""

    def __init__(
        self, width: int, outputs: int, hidden: int, dropout: float, sharpness: float
    ) -> None:
        super().__init__()
        self.sharpness = sharpness
        self.project = projection(width, hidden, dropout)
        self.attention = GatedAttention(hidden, hidden // 2)
        self.classify = nn.Linear(hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """Classify each tile and then pool: the same sum, but it shows each tile's part."""
        tiles = bags.fine
        projected = self.project(tiles.packed())
        scores = self.sharpness * self.attention(projected)
        attention = masked_softmax(tiles.padded(scores), tiles.mask)
        parts = attention * tiles.padded(self.classify(projected))
        sizes = tiles.mask.sum(dim=1).view(-1, 1, 1)
        return BagOutput(parts.sum(dim=1), attention[..., 0], parts * sizes)
