"""`linear`: ridge regression on a summary of each patient's tiles."""

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from coverslip.features.case import Case, patient_numbers
from coverslip.methods.base import Fit, LearningCurve, Method, Model, Prediction, State, Training
from coverslip.methods.blending import blend
from coverslip.methods.scaling import Scaling
from coverslip.tasks.base import Task
from coverslip.units import Floats, Integers

# In units of the number of features, which is the squared length of a standardised row.
_PENALTIES = np.logspace(-3, 3, 25)

Pooling: TypeAlias = Literal["mean", "spread"]


@dataclass(frozen=True)
class LinearModel(Model):
    """Either summary is a mean over tiles, so a patient's logits are the mean of their tiles'."""

    pooling: Pooling
    weights: Floats
    offset: Floats

    def predict(self, case: Case) -> Prediction:
        """Score every tile, and average."""
        terms = case.features()
        if self.pooling == "spread":
            # The mean of these is the variance over the deviation, which is the deviation.
            terms = terms - case.mean.astype(np.float32)
            terms *= terms
            terms /= np.maximum(case.deviation, 1e-12).astype(np.float32)
        tile_logits = terms @ self.weights + self.offset
        return Prediction(tile_logits.mean(axis=0, dtype=np.float64), tile_logits=tile_logits)

    def state(self) -> State:
        """The weights and the offset."""
        return {"weights": self.weights, "offset": self.offset}


class Linear(Method):
    """The penalty is chosen by leaving out one training patient at a time, in closed form."""

    name: ClassVar[str] = "linear"
    heatmap: ClassVar[Literal["evidence"]] = "evidence"

    pooling: Pooling = "mean"
    """Each feature's mean over the tiles, or its standard deviation: how mixed the tissue is."""
    balanced: bool = True
    """Whether rare classes weigh as much as common ones."""

    def fit(self, training: Training) -> Fit:
        """Solve the path of penalties, then turn the best one's scores into logits."""
        rows = np.array([c.mean if self.pooling == "mean" else c.deviation for c in training.cases])
        scaling = Scaling.of_rows(rows)
        wanted = training.task.least_squares_targets(training.targets)
        weights, left_out, curve = ridge_path(
            scaling(rows), wanted, patient_numbers(training.cases)
        )

        spread = left_out.std() or 1.0
        scores = left_out[None] / spread
        (scale,), offset = blend(training, scores, expected=1, doubt=2, balanced=self.balanced)
        weights = weights * (scale / spread) / scaling.deviation[:, None]
        model = LinearModel(
            self.pooling,
            weights.astype(np.float32),
            (offset - scaling.mean @ weights).astype(np.float32),
        )
        training.advance(1)
        return Fit(model, scale * scores[0] + offset, [curve])

    def restore(self, state: State, task: Task) -> Model:  # noqa: ARG002
        """The model that gave this state."""
        return LinearModel(self.pooling, state["weights"], state["offset"])


def ridge_path(
    rows: Floats, wanted: Floats, patients: Integers
) -> tuple[Floats, Floats, LearningCurve]:
    """The best penalty's weights and leave-one-patient-out scores, all from one decomposition.

    `rows` must be centred. A score leaves out the mean of the other patients' targets, which falls
    when the case's own target is high and would make every score lean the wrong way.
    """
    cases, width = rows.shape
    centred = wanted - wanted.mean(axis=0)
    left, singular, right = np.linalg.svd(rows, full_matrices=False)
    projected = left.T @ centred
    penalties = _PENALTIES * width
    kept = singular**2 / (singular**2 + penalties[:, None])
    residuals = centred - left @ (kept[:, :, None] * projected)
    left_out_residuals, mean_of_others = np.empty_like(residuals), np.empty_like(centred)
    for own in _rows_by_patient(patients):
        leverages = 1 / cases + np.einsum(
            "pik,ak,pjk->apij", left[own], kept, left[own], optimize=True
        )
        left_out_residuals[:, own] = np.linalg.solve(
            np.eye(own.shape[1]) - leverages, residuals[:, own]
        )
        mean_of_others[own] = -centred[own].sum(axis=1, keepdims=True) / (cases - own.shape[1])

    errors = (left_out_residuals**2).mean(axis=(1, 2))
    best = int(errors.argmin())
    weights = right.T @ ((singular / (singular**2 + penalties[best]))[:, None] * projected)
    scores = centred - mean_of_others - left_out_residuals[best]
    curve = LearningCurve(
        axis="penalty",
        steps=penalties.tolist(),
        training=((residuals**2).mean(axis=(1, 2)) / centred.var()).tolist(),
        inner=(errors / centred.var()).tolist(),
        chosen=penalties[best],
    )
    return weights, scores, curve


def _rows_by_patient(patients: Integers) -> list[Integers]:
    """An array (patients, rows) for each number of rows that a patient has."""
    order, sizes = np.argsort(patients, kind="stable"), np.bincount(patients)
    return [order[sizes[patients[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
