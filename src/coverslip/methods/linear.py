"""`linear`: ridge regression on a summary of each patient's tiles."""

from dataclasses import dataclass
from functools import partial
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
    centre: Floats
    """The training patients' mean summary."""

    def predict(self, case: Case) -> Prediction:
        """Score the summary, and share that out among the tiles."""
        logits = _SUMMARIES[self.pooling](case) @ self.weights + self.offset
        parts = self._parts(case)
        return Prediction(logits, tile_logits=parts - parts.mean(axis=0, dtype=np.float64) + logits)

    def _parts(self, case: Case) -> Floats:
        """Each tile's logits, up to a constant."""
        if self.pooling == "mean":
            return case.features() @ self.weights
        distances = case.features() - case.mean.astype(np.float32)
        if self.pooling == "spread":
            # The mean of these is the variance over the deviation, which is the deviation.
            distances *= distances
            return distances @ (self.weights / np.maximum(case.deviation, 1e-12)[:, None]).astype(
                np.float32
            )
        terms = (case.extremes - self.centre)[:, None] * self.weights
        reaches = np.split(case.extremes, 2) - case.mean
        return np.asarray(
            case.tiles * sum(map(partial(_shared_out, distances), reaches, np.split(terms, 2)))
        )

    def state(self) -> State:
        """The weights, the offset and the centre."""
        return {"weights": self.weights, "offset": self.offset, "centre": self.centre}


def _shared_out(distances: Floats, reach: Floats, terms: Floats) -> Floats:
    """Give each feature's term to the tiles near its extreme. One tile alone would be speckle."""
    nearness = distances / np.where(np.abs(reach) > 1e-12, reach, np.inf).astype(np.float32)
    np.maximum(nearness, 0, out=nearness)
    for _ in range(2):
        nearness *= nearness
    shares = terms / nearness.sum(axis=0).clip(1)[:, None]
    return np.asarray(nearness @ shares.astype(np.float32))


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
        scaling = Scaling.of_rows(rows)
        ridge = fit_ridge(rows, scaling, training, balanced=self.balanced)
        weights, offset = ridge.weights.astype(np.float32), ridge.offset.astype(np.float32)
        training.advance(1)
        model = LinearModel(self.pooling, weights, offset, scaling.mean)
        return Fit(model, ridge.inner_logits, [ridge.curve])

    def restore(self, state: State, task: Task) -> Model:  # noqa: ARG002
        """The model that gave this state."""
        return LinearModel(self.pooling, state["weights"], state["offset"], state["centre"])
