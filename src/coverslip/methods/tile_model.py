"""A network that judges each tile alone, and pools its answers for a patient."""

from dataclasses import dataclass, replace

from coverslip.features.case import Case, pixels_of
from coverslip.methods.base import Model, Prediction, State
from coverslip.methods.network_method import weights_of
from coverslip.methods.tile_scorer import TileScorer
from coverslip.tasks.base import Task, Vote
from coverslip.units import Floats, Integers


@dataclass
class TileModel(Model):
    """The task decides how tiles are pooled."""

    scorer: TileScorer
    task: Task
    vote: Vote

    def move_to(self, device: str) -> None:
        """Compute on this device from now on."""
        self.scorer = replace(self.scorer, device=device)

    def predict(self, case: Case) -> Prediction:
        """Score every tile, and pool."""
        tile_logits = self.scorer.logits(pixels_of(case))
        return Prediction(self.task.pool(tile_logits, self.vote), tile_logits=tile_logits)

    def grad_cam(self, case: Case, rows: Integers, direction: Floats) -> Floats:
        """Maps (rows, side, side) of what moves these tiles' logits along `direction`."""
        return self.scorer.grad_cam(pixels_of(case).read(rows), direction)

    def state(self) -> State:
        """The network's weights."""
        return weights_of(self.scorer.network)
