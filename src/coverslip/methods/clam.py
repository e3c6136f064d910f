"""`clam`: attention, with its extremes teaching a classifier of tiles."""

from typing import ClassVar, Literal

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import BagMethod
from coverslip.networks.clam import ClamNetwork
from coverslip.networks.instances import InstanceLoss
from coverslip.tasks.base import Task


class Clam(BagMethod):
    """CLAM-SB, or CLAM-MB with `branches=multiple`."""

    name: ClassVar[str] = "clam"
    description: ClassVar[str] = "CLAM (Lu et al., 2021)"

    branches: Literal["single", "multiple"] = "single"
    top_tiles: int = Field(8, ge=1)
    """Tiles at each end of the attention that the instance loss labels."""
    exclusive: bool = True
    """Whether a slide of one class holds no tissue of the others, as with subtypes."""

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        instances, branches = None, task.width if self.branches == "multiple" else 1
        if task.class_count and branches in {1, task.class_count}:
            instances = InstanceLoss(
                self.hidden, task.class_count, self.top_tiles, margin=1, exclusive=self.exclusive
            )
        return ClamNetwork(width, task.width, self.hidden, self.dropout, branches, instances)
