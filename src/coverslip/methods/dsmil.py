"""`dsmil`: a critical tile, and attention by likeness to it."""

from typing import ClassVar

from torch import nn

from coverslip.methods.bag_method import TwoScaleMethod
from coverslip.methods.batches import Scales
from coverslip.networks.dsmil import DsmilNetwork
from coverslip.tasks.base import Task


class Dsmil(TwoScaleMethod):
    """At one scale, unless `scales=both`."""

    name: ClassVar[str] = "dsmil"
    description: ClassVar[str] = "DSMIL (Li et al., 2021)"

    scales: Scales = "fine"

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        return DsmilNetwork(
            width, task.width, self.hidden, self.dropout, two_scales=self.scales == "both"
        )
