"""FCA-Former (Meng et al., 2023; doi:10.3969/j.issn.0258-8021.2023.06.007)."""

from collections.abc import Sequence
from functools import partial

from timm.layers.norm import LayerNorm2d
from timm.layers.pos_embed_rel import RelPosBias
from timm.models.maxxvit import Stem, TransformerBlock2d
from torch import Tensor, nn

from coverslip.networks.attention import Attention, Gate, make_attention
from coverslip.networks.grad_cam import Explained

HEAD_WIDTH = 32
_EXPANSION, _CONVOLUTIONAL_STAGES = 4, 2


class FcaMbConv(nn.Module):
    """A 3 x 3 convolution to four times the channels, attention, and a 1 x 1 one back."""

    def __init__(self, channels: int, attention: Attention, gate: Gate, reduction: int) -> None:
        super().__init__()
        wide = _EXPANSION * channels
        self.norm = nn.BatchNorm2d(channels)
        self.expand = nn.Sequential(
            nn.Conv2d(channels, wide, 3, padding=1, bias=False), nn.BatchNorm2d(wide), nn.GELU()
        )
        self.attention, _ = make_attention(
            attention, wide, reduction=reduction, activation="gelu", gate=gate
        )
        self.reduce = nn.Conv2d(wide, channels, 1)
        for parameter in self.reduce.parameters():
            nn.init.zeros_(parameter)

    def forward(self, maps: Tensor) -> Tensor:
        """Until it is trained, this is the identity."""
        update: Tensor = self.reduce(self.attention(self.expand(self.norm(maps))))
        return maps + update


class FcaFormerNetwork(nn.Module):
    """A stem, two convolutional and two transformer stages, and a head of two layers."""

    def __init__(
        self,
        outputs: int,
        side: int,
        *,
        depths: Sequence[int],
        widths: Sequence[int],
        attention: Attention,
        gate: Gate,
        reduction: int,
        dropout: float,
    ) -> None:
        """`widths` are the stem's and then each stage's. `side` is a tile's, in pixels."""
        super().__init__()
        self.stem = Stem(3, widths[0])
        self.stages = nn.Sequential()
        for stage, (depth, before, width) in enumerate(
            zip(depths, widths, widths[1:], strict=False)
        ):
            layers: list[nn.Module] = [nn.MaxPool2d(2), nn.Conv2d(before, width, 1)]
            if stage < _CONVOLUTIONAL_STAGES:
                layers += [FcaMbConv(width, attention, gate, reduction) for _ in range(depth)]
            else:
                positions = partial(RelPosBias, window_size=(side >> (stage + 2),) * 2)
                layers += [
                    TransformerBlock2d(width, width, rel_pos_cls=positions) for _ in range(depth)
                ]
            if stage == _CONVOLUTIONAL_STAGES - 1:
                layers.append(Explained())
            self.stages.append(nn.Sequential(*layers))
        self.norm = LayerNorm2d(widths[-1])
        self.head = nn.Sequential(
            nn.Linear(widths[-1], widths[-1]),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(widths[-1], outputs),
        )

    def forward(self, images: Tensor) -> Tensor:
        """Map (tiles, 3, side, side) to (tiles, outputs)."""
        logits: Tensor = self.head(self.norm(self.stages(self.stem(images))).mean(dim=(2, 3)))
        return logits
