"""TransMIL (Shao et al., NeurIPS 2021), with Nyström attention (Xiong et al., AAAI 2021)."""

import torch
from torch import Tensor, nn

from coverslip.networks.bags import BagOutput, Bags, Tiles, projection, rows_of
from coverslip.networks.transformer import EncoderLayer, ExactAttention, Readout, learned_tokens

_INVERSE_STEPS = 6


class NystromAttention(nn.Module):
    """Routes attention through the means of `landmarks` runs of tokens."""

    def __init__(self, landmarks: int) -> None:
        super().__init__()
        self.landmarks = landmarks
        self.exact = ExactAttention()

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """A bag with no more tokens than landmarks gets exact attention, which is the limit."""
        long, mixed = mask.sum(dim=1) > self.landmarks, torch.zeros_like(values)
        if long.any():
            mixed[long] = self._estimate(queries[long], keys[long], values[long], mask[long])
        if not long.all():
            short = (part[~long, :, : self.landmarks] for part in (queries, keys, values))
            mixed[~long, :, : self.landmarks] = self.exact(*short, mask[~long, : self.landmarks])
        return mixed

    def _estimate(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        run = torch.arange(mask.shape[1]) * self.landmarks // mask.sum(dim=1, keepdim=True)
        members = (run[:, None] == torch.arange(self.landmarks)[:, None]).float()
        means = (members / members.sum(dim=2, keepdim=True))[:, None]
        query_marks, key_marks = means @ queries, means @ keys
        between = (query_marks @ key_marks.mT / queries.shape[-1] ** 0.5).softmax(dim=-1)
        gathered = _pseudo_inverse(between) @ self.exact(query_marks, keys, values, mask)
        return nn.functional.scaled_dot_product_attention(queries, key_marks, gathered)


def _pseudo_inverse(matrix: Tensor) -> Tensor:
    """By the paper's iteration, for matrices whose rows sum to 1."""
    identity = torch.eye(matrix.shape[-1])
    inverse = matrix.mT / matrix.sum(dim=-2, keepdim=True).amax(dim=-1, keepdim=True)
    for _ in range(_INVERSE_STEPS):
        product = matrix @ inverse
        inner = 15 * identity - product @ (7 * identity - product)
        inverse = inverse @ (13 * identity - product @ inner) / 4
    return inverse


class PyramidPositions(nn.Module):
    """Folds a bag into a square, and adds depthwise convolutions of size 3, 5 and 7."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(width, width, size, padding="same", groups=width) for size in (3, 5, 7)
        )

    def forward(self, tiles: Tiles, sides: Tensor) -> Tiles:
        """Each bag's square, of side `sides` (bags, 1), lies in a corner of one empty canvas."""
        (bags, count, width), canvas = tiles.features.shape, int(sides.max())
        order = torch.arange(count)
        cells = (order // sides * canvas + order % sides).masked_fill(~tiles.mask, 0)
        places = (cells + canvas**2 * torch.arange(bags)[:, None])[tiles.mask]
        square = torch.zeros(bags * canvas**2, width).index_copy(0, places, tiles.packed())
        image = square.view(bags, canvas, canvas, width).permute(0, 3, 1, 2)
        image = sum((convolution(image) for convolution in self.convolutions), image)
        return tiles.holding(rows_of(image.permute(0, 2, 3, 1).flatten(1, 2), cells))


class TransmilNetwork(nn.Module):
    """Two transformer layers, with the position encoding between them."""

    def __init__(
        self, width: int, outputs: int, hidden: int, dropout: float, heads: int, landmarks: int
    ) -> None:
        super().__init__()
        self.project = projection(width, hidden, dropout)
        self.class_token = learned_tokens(1, hidden)
        self.first = EncoderLayer(hidden, heads, dropout, NystromAttention(landmarks))
        self.position = PyramidPositions(hidden)
        self.readout = Readout(hidden, heads, dropout)
        self.classify = nn.Linear(hidden, outputs)

    def forward(self, bags: Bags) -> BagOutput:
        """A bag's first tiles are repeated to fill its square."""
        tiles = bags.fine.through(self.project)
        sizes = tiles.mask.sum(dim=1, keepdim=True)
        sides = sizes.double().sqrt().ceil().long()
        order = torch.arange(int(sides.max()) ** 2)
        source = order % sizes
        square = Tiles(rows_of(tiles.features, source), order < sides**2)

        encoded = self.first(square.after(self.class_token)).features
        square = self.position(square.holding(encoded[:, 1:]), sides)
        summary, shares = self.readout(square.after(encoded[:, :1]))
        attention = torch.zeros(tiles.mask.shape).scatter_add(1, source, shares)
        return BagOutput(self.classify(summary), attention)
