"""`fca-former`: convolutions with coordinate attention under a transformer, trained on tiles."""

from typing import ClassVar, Self

from pydantic import Field, PositiveInt, model_validator
from torch import nn

from coverslip.methods.augmentation import Change
from coverslip.methods.tile_method import TileMethod
from coverslip.networks.attention import Attention, Gate
from coverslip.networks.fca_former import HEAD_WIDTH, FcaFormerNetwork
from coverslip.settings import Several


class FcaFormer(TileMethod):
    """There are no pretrained weights for it, so it needs far more tiles than the ResNets."""

    name: ClassVar[str] = "fca-former"
    description: ClassVar[str] = "FCA-Former on single tiles"

    depths: Several[PositiveInt] = Field((3, 6, 9, 3), min_length=4, max_length=4)
    widths: Several[PositiveInt] = Field((64, 96, 192, 384, 768), min_length=5, max_length=5)
    """The stem's, and then each stage's."""
    attention: Attention = "coordinate"
    gate: Gate = "gelu"
    """Of coordinate attention."""
    reduction: int = Field(4, ge=1)
    """The attention's input is this many times as wide as its hidden layer."""
    dropout: float = Field(0.2, ge=0, lt=1)
    epochs: int = Field(20, ge=1)
    input_size: int = Field(224, ge=32, le=1024, multiple_of=32)
    augment: Several[Change] = ("zoom", "flip", "rotate", "erase")
    pretrained: bool = False

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.pretrained:
            raise ValueError("it has no pretrained weights")
        if any(width % HEAD_WIDTH for width in self.widths[-2:]):
            raise ValueError(f"the last two widths must be multiples of {HEAD_WIDTH}")
        return self

    def build(self, outputs: int, *, pretrained: bool) -> nn.Module:  # noqa: ARG002
        """An untrained network."""
        return FcaFormerNetwork(
            outputs,
            self.input_size,
            depths=self.depths,
            widths=self.widths,
            attention=self.attention,
            gate=self.gate,
            reduction=self.reduction,
            dropout=self.dropout,
        )
