"""The step from a tile's bytes to what an image network takes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Normalise(nn.Module):
    """Inside the network, so that saved weights and exported graphs include it."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, mean: Sequence[float], deviation: Sequence[float]) -> None:
        """Of red, green and blue, on a scale of 0 to 1."""
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean).view(1, 3, 1, 1))
        self.register_buffer("deviation", 255 * torch.tensor(deviation).view(1, 3, 1, 1))

    def forward(self, tiles: Tensor) -> Tensor:
        """Map RGB of 0 to 255, (tiles, side, side, 3), to (tiles, 3, side, side)."""
        return (tiles.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.deviation
