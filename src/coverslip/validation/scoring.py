"""A model's answer for a patient, in the form that is reported."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from coverslip.features.case import Case
from coverslip.methods.base import Heatmap, Method, Model
from coverslip.tasks.base import Task
from coverslip.units import Floats, Integers

_GRAD_CAM_TILES = 4

Focus: TypeAlias = Mapping[str, Integers]
"""By the name of a case, the tiles that get Grad-CAM."""


@dataclass(frozen=True)
class Score:
    """One patient's result. Only networks that are trained on tiles fill the last three."""

    output: Floats
    tile_scores: Floats
    """Evidence, probability, or attention as a multiple of the average tile's."""
    tile_outputs: Floats | None = None
    focus: Integers | None = None
    grad_cam: Floats | None = None
    """A map for each tile of `focus`."""


def heatmap_of(method: Method, task: Task) -> Heatmap:
    """What a method's tile scores are. A task without classes has no probabilities."""
    return (
        "evidence"
        if method.heatmap == "probability" and not task.maps_probability
        else method.heatmap
    )


def score_case(
    method: Method, model: Model, task: Task, case: Case, focus: Focus | None = None
) -> Score:
    """Score a patient alone, so that no other patient's tiles can touch the result."""
    prediction = model.predict(case)
    output, tile_logits = task.outputs(prediction.logits), prediction.tile_logits
    if method.heatmap == "attention":
        assert prediction.attention is not None
        return Score(output, (prediction.attention * case.tiles).astype(np.float32))
    assert tile_logits is not None
    evidence = task.evidence(tile_logits, output).astype(np.float32)
    if method.heatmap == "evidence":
        return Score(output, evidence)
    direction = task.about_the_call().evidence(np.eye(task.width), output)
    rows = focus[case.name] if focus else _top_of_each_slide(case, tile_logits @ direction)
    return Score(
        output,
        task.probability(tile_logits, output).astype(np.float32)
        if task.maps_probability
        else evidence,
        task.outputs(tile_logits).astype(np.float32),
        rows,
        model.grad_cam(case, rows, direction),
    )


def _top_of_each_slide(case: Case, evidence: Floats) -> Integers:
    tops = [
        rows.start + np.argsort(-evidence[rows])[:_GRAD_CAM_TILES] for rows in case.rows_of_bags
    ]
    return np.concatenate(tops)


def shared_focus(cases: Sequence[Case], earlier: Iterable[Sequence[Score]]) -> Focus:
    """The top tiles of a run's first tile network, which the later ones explain too."""
    for scores in earlier:
        pairs = zip(cases, scores, strict=True)
        if focus := {case.name: s.focus for case, s in pairs if s.focus is not None}:
            return focus
    return {}
