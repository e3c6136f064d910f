"""Transformer layers over padded bags, with any way of computing attention."""

from math import ceil

import torch
from torch import Tensor, nn

from coverslip.networks.bags import Tiles, masked_softmax

# Exact attention costs the square of this, so larger bags are read in interleaved parts.
MOST_TILES_AT_ONCE = 2048


class ExactAttention(nn.Module):
    """Softmax attention. Every kernel takes these arguments and gives this shape."""

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """Mix `values` (bags, heads, tokens, head width) for each query. `mask` is of the keys."""
        real = None if mask.all() else mask[:, None, None]
        return nn.functional.scaled_dot_product_attention(queries, keys, values, real)


def learned_tokens(count: int, width: int) -> nn.Parameter:
    """Tokens to put before a bag's tiles."""
    return nn.Parameter(0.02 * torch.randn(1, count, width))


class _Layer(nn.Module):
    """The weights of a pre-norm transformer layer."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width)
        self.merge = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, width),
            nn.Dropout(dropout),
        )

    def by_head(self, tokens: Tiles, asking: Tiles) -> list[Tensor]:
        """The queries of `asking`, and the keys and values of `tokens`."""
        normed = self.norm(tokens.packed())
        queries = self.query(normed if asking is tokens else self.norm(asking.packed()))
        parts = [
            asking.padded(queries),
            *(tokens.padded(f(normed)) for f in (self.key, self.value)),
        ]
        return [part.view(*part.shape[:2], self.heads, -1).transpose(1, 2) for part in parts]

    def updated(self, asking: Tiles, mixed: Tensor) -> Tiles:
        """Add what attention found, and then the feed-forward step."""
        found = asking.holding(mixed.transpose(1, 2).flatten(2)).packed()
        tokens = asking.packed() + self.merge(found)
        return asking.holding(asking.padded(tokens + self.feed_forward(tokens)))


def _leading(tokens: Tiles, count: int) -> Tiles:
    return Tiles(tokens.features[:, :count], tokens.mask[:, :count])


class EncoderLayer(_Layer):
    """Self-attention by `kernel`, and a feed-forward step."""

    def __init__(self, width: int, heads: int, dropout: float, kernel: nn.Module) -> None:
        super().__init__(width, heads, dropout)
        self.kernel = kernel

    def forward(self, tokens: Tiles, keep: int | None = None) -> Tiles:
        """Update every token or, where no later layer reads the rest, only the first `keep`."""
        asking = _leading(tokens, keep) if keep else tokens
        return self.updated(asking, self.kernel(*self.by_head(tokens, asking), tokens.mask))


class Readout(_Layer):
    """A last layer. Only the class token is updated, so exact attention is linear in the tiles."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__(width, heads, dropout)
        self.final_norm = nn.LayerNorm(width)

    def forward(self, tokens: Tiles) -> tuple[Tensor, Tensor]:
        """The class token (bags, width), and its attention to the tokens after it (bags, tiles)."""
        asking = _leading(tokens, 1)
        query, keys, values = self.by_head(tokens, asking)
        scores = (keys @ query.mT)[..., 0].mT / keys.shape[-1] ** 0.5
        mixed = masked_softmax(scores, tokens.mask).mT[:, :, None] @ values
        summary = self.final_norm(self.updated(asking, mixed).features[:, 0])
        return summary, masked_softmax(scores[:, 1:], tokens.mask[:, 1:]).mean(dim=2)


class TileTransformer(nn.Module):
    """A vision transformer whose tokens are a bag's tiles (Dosovitskiy et al., ICLR 2021)."""

    def __init__(self, width: int, heads: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.class_token = learned_tokens(1, width)
        self.layers = nn.Sequential(
            *(EncoderLayer(width, heads, dropout, ExactAttention()) for _ in range(layers - 1))
        )
        self.readout = Readout(width, heads, dropout)

    def forward(self, tiles: Tiles) -> tuple[Tensor, Tensor]:
        """A summary of each bag (bags, width), and its attention (bags, tiles)."""
        if tiles.mask.shape[1] <= MOST_TILES_AT_ONCE:
            return self._read(tiles)
        summaries, attention = [], torch.zeros(tiles.mask.shape)
        for bag, size in enumerate(tiles.mask.sum(dim=1).tolist()):
            parts = ceil(size / MOST_TILES_AT_ONCE)
            of_parts = []
            for start in range(parts):
                part = (slice(bag, bag + 1), slice(start, size, parts))
                summary, shares = self._read(Tiles(tiles.features[part], tiles.mask[part]))
                of_parts.append(summary)
                attention[part] = shares.detach() / parts
            summaries.append(torch.cat(of_parts).mean(dim=0))
        return torch.stack(summaries), attention

    def _read(self, tiles: Tiles) -> tuple[Tensor, Tensor]:
        summary, attention = self.readout(self.layers(tiles.after(self.class_token)))
        return summary, attention
