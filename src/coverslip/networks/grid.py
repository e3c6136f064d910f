"""Convolutions on the tiles' true grid. They visit only tissue, so glass costs no memory."""

from itertools import product

import torch
from torch import Tensor, nn

from coverslip.networks.bags import Tiles


def neighbours(tiles: Tiles, dilation: int) -> Tensor:
    """For each packed tile, the packed positions of its 3 x 3 neighbours, (all tiles, 9).

    An empty place gets the position one past the last tile. Slides are never neighbours.
    """
    assert tiles.places is not None
    bag = torch.arange(len(tiles.mask))[:, None].expand_as(tiles.mask)[tiles.mask]
    slide, row, column = tiles.places[tiles.mask].unbind(dim=1)
    # A margin of empty rows and columns keeps a step from wrapping round to the next.
    slides, rows, columns = (int(axis.max()) + 1 + dilation for axis in (slide, row, column))
    keys = ((bag * slides + slide) * rows + row) * columns + column
    steps = [dilation * (down * columns + across) for down, across in product((-1, 0, 1), repeat=2)]
    wanted = keys[:, None] + torch.tensor(steps)
    in_order, positions = keys.sort(stable=True)
    found = torch.searchsorted(in_order, wanted).clamp(max=len(keys) - 1)
    return torch.where(in_order[found] == wanted, positions[found], len(keys))


class GridConvolution(nn.Module):
    """A 3 x 3 convolution in which empty places count as zero."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(9 * width, width)

    def forward(self, packed: Tensor, around: Tensor) -> Tensor:
        """Convolve (all tiles, width), with `around` from `neighbours`."""
        with_empty = nn.functional.pad(packed, (0, 0, 0, 1))
        mixed: Tensor = self.mix(with_empty.index_select(0, around.flatten()).view(len(packed), -1))
        return mixed


class ConditionalPositions(nn.Module):
    """Adds a 1 x 1, a 3 x 3 and a dilated 3 x 3 convolution of the tiles to themselves."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.near = GridConvolution(width)
        self.far = GridConvolution(width)

    def forward(self, tiles: Tiles) -> Tiles:
        """Tiles that know their surroundings."""
        near, far = neighbours(tiles, dilation=1), neighbours(tiles, dilation=2)
        return tiles.through(lambda x: x + self.own(x) + self.near(x, near) + self.far(x, far))


class FixedPositions(nn.Module):
    """Adds sines of each tile's place in the sequence, which says little of where it lies."""

    def forward(self, tiles: Tiles) -> Tiles:
        """Tiles that know their number."""
        _, count, width = tiles.features.shape
        angles = torch.arange(count)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
        return tiles.holding(tiles.features + torch.cat([angles.sin(), angles.cos()], 1)[:, :width])
