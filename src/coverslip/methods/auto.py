"""`auto`: `linear` and `abmil` together, weighted by how each did on inner held-out patients."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from coverslip.features.case import Case
from coverslip.methods.abmil import Abmil
from coverslip.methods.bag_method import INNER_FOLDS
from coverslip.methods.base import Fit, Model, Prediction, State, Training, nested, part
from coverslip.methods.blending import blend
from coverslip.methods.linear import Linear
from coverslip.tasks.base import Task
from coverslip.units import Floats


@dataclass(frozen=True)
class BlendedModel(Model):
    """A weighted sum of two models whose logits are both means over tiles."""

    linear: Model
    attention: Model
    weights: Floats
    offset: Floats

    def predict(self, case: Case) -> Prediction:
        """Blend tile by tile, so that the heatmap adds up to the prediction."""
        parts = np.array([m.predict(case).tile_logits for m in (self.linear, self.attention)])
        tile_logits = np.tensordot(self.weights, parts, axes=1) + self.offset
        return Prediction(tile_logits.mean(axis=0), tile_logits=tile_logits)

    def state(self) -> State:
        """Both models, and their weights."""
        members = nested("linear", self.linear.state()) | nested("abmil", self.attention.state())
        return members | {"weights": self.weights, "offset": self.offset}


class Auto(Abmil):
    """Neither member wins on every question. The settings are those of `abmil`."""

    name: ClassVar[str] = "auto"
    heatmap: ClassVar[Literal["evidence"]] = "evidence"

    # With a network for every inner fold, every training patient helps to set the weights.
    members: int = Field(INNER_FOLDS, ge=1, le=INNER_FOLDS)

    def fit(self, training: Training) -> Fit:
        """Fit both, and weight them."""
        linear = Linear(balanced=self.balanced).fit(training.as_share(0))
        attention = super().fit(training)
        scores = np.stack([linear.inner_logits, attention.inner_logits])
        weights, offset = blend(training, scores, expected=0.5, doubt=0.25, balanced=self.balanced)
        return Fit(
            BlendedModel(linear.model, attention.model, weights, offset),
            np.tensordot(weights, scores, axes=1) + offset,
            attention.curves + linear.curves,
        )

    def restore(self, state: State, task: Task) -> Model:
        """The model that gave this state."""
        linear = Linear().restore(part("linear", state), task)
        attention = super().restore(part("abmil", state), task)
        return BlendedModel(linear, attention, state["weights"], state["offset"])
