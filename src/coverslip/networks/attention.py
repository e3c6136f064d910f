"""Attention modules for feature maps. Each starts as a constant factor, whatever its input."""

from typing import Literal, TypeAlias

import torch
from timm.layers.cbam import CbamModule
from timm.layers.coord_attn import CoordAttn
from timm.layers.create_act import get_act_layer
from timm.layers.eca import EcaModule
from timm.layers.squeeze_excite import SEModule
from torch import Tensor, nn

Attention: TypeAlias = Literal["coordinate", "seca", "eca", "se", "cbam", "none"]
Gate: TypeAlias = Literal["relu", "gelu", "sigmoid"]
_WHERE_GATES_ARE_ONE = {"relu": 1.0, "gelu": 1.1444507, "sigmoid": 0.0}


class ShuffledEca(nn.Module):
    """sECA: a 1-D convolution across the channels in their order, and one in a shuffled order.

    The shuffle is drawn once and stored with the weights, so predictions repeat.
    """

    order: Tensor
    unshuffle: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.plain, self.shuffled = EcaModule(channels).conv, EcaModule(channels).conv
        self.mix = nn.Parameter(torch.full((2,), 0.5))
        self.register_buffer("order", torch.randperm(channels))
        self.register_buffer("unshuffle", self.order.argsort())

    def forward(self, maps: Tensor) -> Tensor:
        """Scale each channel of (tiles, channels, height, width)."""
        pooled = maps.mean(dim=(2, 3))[:, None]
        across = self.shuffled(pooled.index_select(2, self.order)).index_select(2, self.unshuffle)
        logits: Tensor = self.mix[0] * self.plain(pooled) + self.mix[1] * across
        return maps * logits.sigmoid().to(maps.dtype).view(-1, maps.shape[1], 1, 1)


@torch.no_grad()
def make_attention(
    kind: Attention, channels: int, *, reduction: int, activation: str, gate: Gate
) -> tuple[nn.Module, float]:
    """A module, and the factor that it multiplies by until it is trained."""
    hidden, activate = max(8, channels // reduction), get_act_layer(activation)
    if kind == "coordinate":
        coordinate = CoordAttn(
            channels, rd_channels=hidden, bias=True, act_layer=activate, gate_layer=gate
        )
        for restoring in (coordinate.conv_h, coordinate.conv_w):
            restoring.weight.zero_()
            restoring.get_parameter("bias").fill_(_WHERE_GATES_ARE_ONE[gate])
        # Batch norm follows, and would cancel it.
        coordinate.conv1.bias = None
        return coordinate, 0.25 if gate == "sigmoid" else 1
    if kind == "seca":
        seca = ShuffledEca(channels)
        return _zeroed(seca, seca.plain, seca.shuffled), 0.5
    if kind == "eca":
        eca = EcaModule(channels)
        return _zeroed(eca, eca.conv), 0.5
    if kind == "se":
        squeeze = SEModule(channels, rd_channels=hidden, act_layer=activate)
        return _zeroed(squeeze, squeeze.fc2), 0.5
    if kind == "cbam":
        cbam = CbamModule(channels, rd_channels=hidden, act_layer=activate)
        return _zeroed(cbam, cbam.channel.fc2, cbam.spatial.conv.bn), 0.25
    return nn.Identity(), 1


def _zeroed(module: nn.Module, *last_layers: nn.Module) -> nn.Module:
    for parameter in nn.ModuleList(last_layers).parameters():
        parameter.zero_()
    return module


class MultiScaleGuidance(nn.Module):
    """MSAG: separable convolutions of size 1, 3 and 5, joined, attended to, and added back."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.scales = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(channels, channels, size, padding=size // 2, groups=channels, bias=False),
                nn.Conv2d(channels, channels, 1, bias=False),
            )
            for size in (1, 3, 5)
        )
        self.join = nn.Conv2d(3 * channels, channels, 1, bias=False)
        nn.init.zeros_(self.join.weight)
        self.attention = CbamModule(channels, rd_channels=max(8, channels // 16))

    def forward(self, maps: Tensor) -> Tensor:
        """Until it is trained, this is the identity."""
        guidance: Tensor = self.attention(self.join(torch.cat([f(maps) for f in self.scales], 1)))
        return maps + guidance
