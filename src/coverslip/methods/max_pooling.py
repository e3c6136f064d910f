"""`max` and `rnn`: a patient is judged by their most telling tiles."""

from typing import ClassVar, Literal

from pydantic import Field
from torch import nn

from coverslip.methods.bag_method import BagMethod
from coverslip.networks.max_pooling import MaxNetwork, RnnNetwork
from coverslip.tasks.base import Task


class MaxPooling(BagMethod):
    """One tile decides each output."""

    name: ClassVar[str] = "max"
    description: ClassVar[str] = "max-pooling multiple-instance learning (Campanella et al., 2019)"
    heatmap: ClassVar[Literal["evidence"]] = "evidence"

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        return MaxNetwork(width, task.width, self.hidden, self.dropout)


class Rnn(MaxPooling):
    """A recurrent network reads the top tiles."""

    name: ClassVar[str] = "rnn"
    description: ClassVar[str] = "a recurrent network over the top tiles (Campanella et al., 2019)"

    top_tiles: int = Field(10, ge=1)

    def build(self, width: int, task: Task) -> nn.Module:
        """An untrained network."""
        return RnnNetwork(width, task.width, self.hidden, self.dropout, self.top_tiles)
