"""`mcbat`: two scales that meet through bottleneck tokens, with an instance loss."""

from typing import ClassVar

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import TransformerMethod, TwoScaleMethod
from coverslip.networks.instances import InstanceLoss
from coverslip.networks.mcbat import BottleneckTransformer, McbatNetwork
from coverslip.tasks.base import Task


class Mcbat(TransformerMethod, TwoScaleMethod):
    """MCBAT-MIL at its published size. Each ablation is a setting."""

    name: ClassVar[str] = "mcbat"
    description: ClassVar[str] = "MCBAT-MIL (Luo and Liu, 2025)"

    hidden: int = Field(512, ge=8)
    heads: int = Field(8, ge=1)
    learning_rate: float = Field(2e-4, gt=0)
    layers: int = Field(2, ge=1)
    tokens: int = Field(3, ge=1)
    random_features: int = Field(64, ge=1)
    """Of Performer attention, for each head."""
    bottleneck: bool = True
    """False puts the tiles of both scales through one transformer together."""
    instance_loss: bool = True
    top_tiles: int = Field(8, ge=1)
    """Tiles at each end of the attention that the instance loss labels."""

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        two_scales = self.scales == "both"
        transformer = BottleneckTransformer(
            self.hidden,
            sets=2 if two_scales and self.bottleneck else 1,
            tokens=self.tokens,
            layers=self.layers,
            heads=self.heads,
            random_features=self.random_features,
            dropout=self.dropout,
        )
        instances = None
        if task.class_count:
            instances = InstanceLoss(
                self.hidden, task.class_count, self.top_tiles, margin=0, exclusive=False
            )
        return McbatNetwork(
            width,
            task.width,
            transformer,
            instances,
            two_scales=two_scales,
            bottleneck=self.bottleneck,
            instance_loss=self.instance_loss,
            dropout=self.dropout,
        )
