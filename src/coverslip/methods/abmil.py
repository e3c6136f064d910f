"""`abmil`: gated attention over a patient's tiles."""

from typing import ClassVar

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import BagMethod
from coverslip.networks.abmil import AbmilNetwork
from coverslip.tasks.base import Task


class Abmil(BagMethod):
    """Finds labels that rest on a few tiles, which a mean would drown."""

    name: ClassVar[str] = "abmil"
    description: ClassVar[str] = "gated-attention multiple-instance learning (Ilse et al., 2018)"

    sharpness: float = Field(8, gt=0)
    """Multiplies attention scores, which weight decay would otherwise keep almost flat."""

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        return AbmilNetwork(width, task.width, self.hidden, self.dropout, self.sharpness)
