"""`transmil`: a transformer with Nyström attention and convolutional positions."""

from typing import ClassVar

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import TransformerMethod
from coverslip.networks.transmil import TransmilNetwork
from coverslip.tasks.base import Task


class Transmil(TransformerMethod):
    """Positions come from folding the bag into a square, so no coordinates are needed."""

    name: ClassVar[str] = "transmil"
    description: ClassVar[str] = "TransMIL (Shao et al., 2021)"

    landmarks: int = Field(64, ge=2)

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        return TransmilNetwork(
            width, task.width, self.hidden, self.dropout, self.heads, self.landmarks
        )
