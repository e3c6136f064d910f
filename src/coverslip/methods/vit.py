"""`vit`: a plain transformer over a patient's tiles."""

from typing import ClassVar

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import TransformerMethod
from coverslip.networks.vit import VitNetwork
from coverslip.tasks.base import Task


class Vit(TransformerMethod):
    """Exact attention among tiles, whatever their places."""

    name: ClassVar[str] = "vit"
    description: ClassVar[str] = "a transformer over the tiles' features"

    layers: int = Field(2, ge=1)

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        return VitNetwork(width, task.width, self.hidden, self.dropout, self.heads, self.layers)
