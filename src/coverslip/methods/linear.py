"""`linear`: ridge regression on a summary of each patient's tiles."""

from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from coverslip.features.case import Case
from coverslip.methods.base import Fit, Method, Model, Prediction, State, Training
from coverslip.methods.ridge import fit_ridge
from coverslip.methods.scaling import Scaling
from coverslip.tasks.base import Task
from coverslip.units import Floats

Pooling: TypeAlias = Literal["mean", "spread", "extremes"]
_SUMMARIES = {
    "mean": attrgetter("mean"),
    "spread": attrgetter("deviation"),
    "extremes": attrgetter("extremes"),
}


@dataclass(frozen=True)
class LinearModel(Model):
    """A patient's logits are the mean of their tiles'."""

    pooling: Pooling
    weights: Floats
    offset: Floats

    def predict(self, case: Case) -> Prediction:
        """Score the summary, and set each tile about that by how it leans."""
        logits = _SUMMARIES[self.pooling](case) @ self.weights + self.offset
        terms, weights = case.features(), self.weights
        if self.pooling == "spread":
            # The mean of these is the variance over the deviation, which is the deviation.
            terms = terms - case.mean.astype(np.float32)
            terms *= terms
            terms /= np.maximum(case.deviation, 1e-12).astype(np.float32)
        elif self.pooling == "extremes":
            # A tile that is high in a feature raises its highest value and its lowest alike.
            weights = np.add(*np.split(weights, 2))
        leanings = terms @ weights
        return Prediction(
            logits, tile_logits=leanings - leanings.mean(axis=0, dtype=np.float64) + logits
        )

    def state(self) -> State:
        """The weights and the offset."""
        return {"weights": self.weights, "offset": self.offset}


class Linear(Method):
    """The penalty is chosen by leaving out one training patient at a time, in closed form."""

    name: ClassVar[str] = "linear"
    description: ClassVar[str] = (
        "ridge regression on a summary of the tiles' features, with the penalty chosen by "
        "leaving out one patient at a time"
    )
    heatmap: ClassVar[Literal["evidence"]] = "evidence"

    pooling: Pooling = "mean"
    """Each feature's mean over the tiles; its deviation, for mixed tissue; or its two ends."""

    def fit(self, training: Training) -> Fit:
        """Fit the standardised summaries."""
        rows = np.array([_SUMMARIES[self.pooling](case) for case in training.cases])
        ridge = fit_ridge(rows, Scaling.of_rows(rows), training, balanced=self.balanced)
        weights, offset = ridge.weights.astype(np.float32), ridge.offset.astype(np.float32)
        training.advance(1)
        return Fit(LinearModel(self.pooling, weights, offset), ridge.inner_logits, [ridge.curve])

    def restore(self, state: State, task: Task) -> Model:  # noqa: ARG002
        """The model that gave this state."""
        return LinearModel(self.pooling, state["weights"], state["offset"])
