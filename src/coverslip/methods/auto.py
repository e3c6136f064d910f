"""`auto`: `abmil` and each form of `linear`, weighted by how they do on inner patients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import numpy as np
from pydantic import Field

from coverslip.features.case import Case
from coverslip.methods.abmil import Abmil
from coverslip.methods.base import Fit, Model, Prediction, State, Training, nested, part
from coverslip.methods.blending import blend
from coverslip.methods.linear import Linear, Pooling
from coverslip.methods.network_method import INNER_FOLDS
from coverslip.tasks.base import Task
from coverslip.units import Floats


@dataclass(frozen=True)
class BlendedModel(Model):
    """A weighted sum of models whose logits are means over tiles."""

    members: Mapping[str, Model]
    weights: Floats
    offset: Floats

    def predict(self, case: Case) -> Prediction:
        """Blend tile by tile, so that the heatmap adds up to the prediction."""
        parts = np.array([member.predict(case).tile_logits for member in self.members.values()])
        tile_logits = np.tensordot(self.weights, parts, axes=1) + self.offset
        return Prediction(tile_logits.mean(axis=0), tile_logits=tile_logits)

    def state(self) -> State:
        """The members, and their weights."""
        state = {"weights": self.weights, "offset": self.offset}
        for name, member in self.members.items():
            state |= nested(name, member.state())
        return state


class Auto(Abmil):
    """No member wins on every question. The settings are those of `abmil`."""

    name: ClassVar[str] = "auto"
    description: ClassVar[str] = (
        "gated-attention networks (Ilse et al., 2018) and ridge regressions on the mean, spread"
        " and extremes of the tiles' features, weighted on inner held-out patients"
    )
    heatmap: ClassVar[Literal["evidence"]] = "evidence"

    # With a network for every inner fold, every training patient helps to set the weights.
    members: int = Field(INNER_FOLDS, ge=1, le=INNER_FOLDS)

    def fit(self, training: Training) -> Fit:
        """Fit each member, and weight them."""
        fits = {"abmil": self._networks().fit(training)}
        for name, linear in self._linear_members().items():
            fits[name] = linear.fit(training.as_share(0))
        scores = np.stack([fit.inner_logits for fit in fits.values()])
        weights, offset = blend(
            training, scores, expected=1 / len(fits), doubt=0.25, balanced=self.balanced
        )
        return Fit(
            BlendedModel({name: fit.model for name, fit in fits.items()}, weights, offset),
            np.tensordot(weights, scores, axes=1) + offset,
            [curve for fit in fits.values() for curve in fit.curves],
        )

    def restore(self, state: State, task: Task) -> Model:
        """The model that gave this state."""
        members = {"abmil": self._networks().restore(part("abmil", state), task)}
        for name, linear in self._linear_members().items():
            members[name] = linear.restore(part(name, state), task)
        return BlendedModel(members, state["weights"], state["offset"])

    def _networks(self) -> Abmil:
        return Abmil(**dict(self))

    def _linear_members(self) -> dict[str, Linear]:
        return {name: Linear(pooling=name, balanced=self.balanced) for name in get_args(Pooling)}
