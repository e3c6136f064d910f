"""Multi-resolution fusion with context (Zhou et al., 2024; doi:10.7507/1001-5515.202403014)."""

from typing import Literal, TypeAlias

import torch
from torch import Tensor, nn

from coverslip.networks.abmil import GatedAttention
from coverslip.networks.bags import BagOutput, Bags, masked_softmax, projection
from coverslip.networks.grid import (
    ConditionalPositions,
    FixedPositions,
    GridConvolution,
    neighbours,
)
from coverslip.networks.transformer import TileTransformer

Fusion: TypeAlias = Literal["similarity", "add", "concatenate", "none"]
Position: TypeAlias = Literal["conditional", "fixed", "none"]


def _among_siblings(bags: Bags, values: Tensor, reduction: str) -> Tensor:
    """For each fine tile, the sum, least or most of `values` (bags, tiles) over its family."""
    families = bags.coarse.mask.shape[1]
    family = bags.parents.masked_fill(~bags.fine.mask, families)
    reduced = values.new_zeros(len(values), families + 1).scatter_reduce(
        1, family, values, reduction, include_self=False
    )
    return reduced.gather(1, family)


def fusion_weights(bags: Bags, parents: Tensor) -> Tensor:
    """How much each fine tile counts, by its likeness to its parent. A family's weights average 1.

    Inner products are scaled to 0..1 within the family, and then go through a softmax.
    """
    products = (bags.fine.features[:, :, None] @ parents[..., None])[..., 0, 0]
    least, most = (_among_siblings(bags, products, extreme) for extreme in ("amin", "amax"))
    odds = ((products - least) / (most - least).clamp(min=1e-12)).exp()
    return odds / _among_siblings(bags, odds, "mean")


def fuse(bags: Bags, fusion: Fusion) -> Tensor:
    """Each fine tile combined with its parent."""
    children = bags.fine.features
    if fusion == "none":
        return children
    parents = bags.of_parents(bags.coarse.features)
    if fusion == "concatenate":
        return torch.cat([parents, children], dim=-1)
    if fusion == "add":
        return parents.add_(children)
    return parents.addcmul_(children, fusion_weights(bags, parents)[..., None])


class ContextBranch(nn.Module):
    """A transformer over the coarse tiles, with their positions encoded."""

    def __init__(
        self,
        width: int,
        hidden: int,
        position: Position,
        *,
        heads: int,
        layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.project = projection(width, hidden, dropout)
        self.position: nn.Module = nn.Identity()
        if position != "none":
            self.position = (
                FixedPositions() if position == "fixed" else ConditionalPositions(hidden)
            )
        self.transformer = TileTransformer(hidden, heads, layers, dropout)

    def forward(self, bags: Bags) -> tuple[Tensor, Tensor]:
        """Every tile stands for its bag's summary, with a share of its parent's attention."""
        summary, attention = self.transformer(self.position(bags.coarse.through(self.project)))
        real = bags.fine.mask.float()
        siblings = _among_siblings(bags, real, "sum").clamp(min=1)
        return summary[:, None], real * bags.of_parents(attention) / siblings


class LocalBranch(nn.Module):
    """Two residual convolutions over the fused fine tiles, pooled by attention."""

    def __init__(self, width: int, hidden: int, fusion: Fusion, *, dropout: float) -> None:
        super().__init__()
        self.fusion: Fusion = fusion
        self.project = projection(width * (2 if fusion == "concatenate" else 1), hidden, dropout)
        self.convolutions = nn.ModuleList(GridConvolution(hidden) for _ in range(2))
        self.attention = GatedAttention(hidden, hidden // 2)

    def forward(self, bags: Bags) -> tuple[Tensor, Tensor]:
        """What each tile stands for, and its attention."""
        tiles, around = bags.fine, neighbours(bags.fine, dilation=1)
        packed = self.project(tiles.holding(fuse(bags, self.fusion)).packed())
        for convolution in self.convolutions:
            packed = packed + convolution(packed, around).relu()
        attention = masked_softmax(tiles.padded(self.attention(packed)), tiles.mask)
        return tiles.padded(packed), attention[..., 0]


class ContextFusionNetwork(nn.Module):
    """One classifier on the summaries of one or both branches."""

    def __init__(self, branches: list[nn.Module], hidden: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(branches)
        self.classify = nn.Linear(len(branches) * hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """Classify and then pool: the same sum, but it shows each tile's part."""
        values, attentions = zip(*(branch(bags) for branch in self.branches), strict=True)
        weights = self.classify.weight.chunk(len(values), dim=1)
        of_branches = zip(values, attentions, weights, strict=True)
        parts = torch.stack([a[..., None] * (v @ w.T) for v, a, w in of_branches]).sum(dim=0)
        sizes, bias = bags.fine.mask.sum(dim=1).view(-1, 1, 1), self.classify.bias
        return BagOutput(
            parts.sum(dim=1) + bias, torch.stack(attentions).mean(0), parts * sizes + bias
        )
