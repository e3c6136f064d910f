"""`rca-msag` and `secanet`: ResNet-50 with attention, trained on tiles."""

from collections.abc import Callable
from typing import ClassVar, Self

from pydantic import Field, PositiveInt, model_validator
from torch import nn

from coverslip.methods.augmentation import Change
from coverslip.methods.tile_method import TileMethod
from coverslip.networks.attention import Attention, Gate
from coverslip.networks.attentive_resnet import DEPTHS, WIDTHS, AttentiveResNet, is_new
from coverslip.settings import Several
from coverslip.tile_encoders.table import ENCODERS
from coverslip.tile_encoders.weights import fetch_weights, read_tensors


class RcaMsag(TileMethod):
    """Coordinate attention in each bottleneck, and multi-scale guidance after the stem."""

    name: ClassVar[str] = "rca-msag"
    description: ClassVar[str] = "RCA-MSAG on single tiles"

    depths: Several[PositiveInt] = Field(DEPTHS, min_length=4, max_length=4)
    widths: Several[PositiveInt] = Field(WIDTHS, min_length=4, max_length=4)
    attention: Attention = "coordinate"
    gate: Gate = "relu"
    """Of coordinate attention."""
    reduction: int = Field(32, ge=1)
    """The attention's input is this many times as wide as its hidden layer."""
    msag: bool = True
    wide_head: bool = True
    """Whether a layer of 1,000 comes before the classifier."""
    dropout: float = Field(0.5, ge=0, lt=1)

    @model_validator(mode="after")
    def _imagenet_weights_fit(self) -> Self:
        if self.pretrained and (self.depths, self.widths) != (DEPTHS, WIDTHS):
            raise ValueError(
                "ImageNet's weights fit only ResNet-50's shape, so set pretrained=false"
            )
        return self

    def build(self, outputs: int, *, pretrained: bool) -> nn.Module:
        """The network, from ImageNet's weights or from nothing."""
        return AttentiveResNet(
            outputs,
            read_tensors(fetch_weights(ENCODERS["resnet50"].spec)) if pretrained else None,
            depths=self.depths,
            widths=self.widths,
            attention=self.attention,
            gate=self.gate,
            reduction=self.reduction,
            msag=self.msag,
            wide_head=self.wide_head,
            dropout=self.dropout,
        )

    def new_parameters(self, network: nn.Module) -> Callable[[str], bool]:  # noqa: ARG002
        """The attention, the guidance and the head."""
        return is_new


class Secanet(RcaMsag):
    """Channel attention over neighbouring and shuffled channels, in each bottleneck."""

    name: ClassVar[str] = "secanet"
    description: ClassVar[str] = "sECANet on single tiles"

    attention: Attention = "seca"
    reduction: int = Field(16, ge=1)
    msag: bool = False
    wide_head: bool = False
    dropout: float = Field(0, ge=0, lt=1)
    input_size: int = Field(256, ge=32, le=1024)
    augment: Several[Change] = ("flip", "rotate")
