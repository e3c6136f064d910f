"""Ridge regression on a row for each case, with its penalty chosen in closed form."""

from typing import NamedTuple

import numpy as np

from coverslip.features.case import patient_numbers
from coverslip.methods.base import LearningCurve, Training
from coverslip.methods.blending import blend
from coverslip.methods.scaling import Scaling
from coverslip.units import Floats, Integers

# In units of the number of features, which is the squared length of a standardised row.
_PENALTIES = np.logspace(-3, 3, 25)


class Ridge(NamedTuple):
    """A row's logits are `row @ weights + offset`."""

    weights: Floats
    offset: Floats
    inner_logits: Floats
    curve: LearningCurve


def fit_ridge(rows: Floats, scaling: Scaling, training: Training, *, balanced: bool) -> Ridge:
    """Solve the path of penalties, then turn the best one's scores into logits."""
    wanted = training.task.least_squares_targets(training.targets)
    weights, left_out, curve = ridge_path(scaling(rows), wanted, patient_numbers(training.cases))

    # Rows that are all alike leave only rounding errors, which must not be scaled up.
    spread = max(float(left_out.std()), 1e-9)
    scores = left_out[None] / spread
    (scale,), offset = blend(training, scores, expected=1, doubt=2, balanced=balanced)
    weights = weights * (scale / spread) / scaling.deviation[:, None]
    return Ridge(weights, offset - scaling.mean @ weights, scale * scores[0] + offset, curve)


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
