"""ResNet-50 with attention in each bottleneck, which is both RCA-MSAG and sECANet.

RCA-MSAG: doi:10.7507/1001-5515.202304055. sECANet: Yang et al., doi:10.11999/JEIT210900.
"""

from collections import OrderedDict
from collections.abc import Mapping, Sequence

import torch
from timm.models.resnet import Bottleneck, ResNet
from torch import Tensor, nn

from coverslip.networks.attention import Attention, Gate, MultiScaleGuidance, make_attention

DEPTHS, WIDTHS = (3, 4, 6, 3), (64, 128, 256, 512)
_STEM_WIDTH, _IMAGENET_CLASSES = 64, 1000


class AttentiveResNet(nn.Module):
    """With `imagenet` weights it starts out computing exactly that network's features."""

    def __init__(
        self,
        outputs: int,
        imagenet: Mapping[str, Tensor] | None,
        *,
        depths: Sequence[int],
        widths: Sequence[int],
        attention: Attention,
        gate: Gate,
        reduction: int,
        msag: bool,
        wide_head: bool,
        dropout: float,
    ) -> None:
        """A `wide_head` passes the pooled features through ImageNet's layer of 1,000."""
        super().__init__()
        self.body = ResNet(Bottleneck, tuple(depths), channels=tuple(widths))  # type: ignore[arg-type]
        if imagenet:
            self.body.load_state_dict(imagenet)
        if not wide_head:
            self.body.reset_classifier(0)
        for block in [module for module in self.body.modules() if isinstance(module, Bottleneck)]:
            channels = block.conv3.out_channels
            block.se, factor = make_attention(
                attention, channels, reduction=reduction, activation="relu", gate=gate
            )
            with torch.no_grad():
                for parameter in block.bn3.parameters():
                    parameter.div_(factor)
        if msag:
            guidance = MultiScaleGuidance(_STEM_WIDTH)
            self.body.maxpool = nn.Sequential(OrderedDict(pool=self.body.maxpool, msag=guidance))
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(_IMAGENET_CLASSES if wide_head else self.body.num_features, outputs)
        # A random head would send noise back through the pretrained layers.
        nn.init.zeros_(self.head.weight)

    def forward(self, images: Tensor) -> Tensor:
        """Map (tiles, 3, side, side) to (tiles, outputs)."""
        logits: Tensor = self.head(self.dropout(self.body(images)))
        return logits


def is_new(parameter_name: str) -> bool:
    """Whether ImageNet's ResNet-50 lacks this parameter."""
    return not {"se", "msag", "head"}.isdisjoint(parameter_name.split("."))
