"""A model's answer for a patient, in the form that is reported."""

from dataclasses import dataclass

import numpy as np

from coverslip.features.case import Case
from coverslip.methods.base import Method, Model
from coverslip.tasks.base import Task
from coverslip.units import Floats


@dataclass(frozen=True)
class Score:
    """One patient's result."""

    output: Floats
    tile_scores: Floats
    """Evidence, or attention as a multiple of the average tile's, as `Method.heatmap` says."""


def score_case(method: Method, model: Model, task: Task, case: Case) -> Score:
    """Score a patient alone, so that no other patient's tiles can touch the result."""
    prediction = model.predict(case)
    output = task.outputs(prediction.logits)
    if method.heatmap == "evidence" and prediction.tile_logits is not None:
        tile_scores = task.evidence(prediction.tile_logits, output)
    elif prediction.attention is not None:
        tile_scores = prediction.attention * len(prediction.attention)
    else:
        raise TypeError(f"{method.name} gives no {method.heatmap} for its tiles")
    return Score(output, tile_scores.astype(np.float32))
