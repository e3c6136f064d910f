"""Scoring a case and its tiles with a fitted model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from coverslip.features.case import Case
from coverslip.methods.base import GRAD_CAM_TILES, Fit, Method, Model, Training
from coverslip.methods.heatmap import Heatmap
from coverslip.tasks.base import Task
from coverslip.units import Floats, Integers
from coverslip.validation.calibration import Calibration
from coverslip.validation.score import Score

Focus: TypeAlias = Mapping[str, Integers]
"""By the name of a case, the tiles that get Grad-CAM."""


def heatmap_of(method: Method, task: Task) -> Heatmap:
    """What a method's tile scores are. A task without classes has no probabilities."""
    return (
        "evidence"
        if method.heatmap == "probability" and not task.maps_probability
        else method.heatmap
    )


@dataclass(frozen=True)
class Predictor:
    """A fitted model, with all that it needs to answer for a case."""

    method: Method
    model: Model
    task: Task
    calibration: Calibration

    @classmethod
    def of(cls, method: Method, fit: Fit, training: Training, coverage: float) -> Self:
        """Calibrate a fit on the patients that it was trained on."""
        calibration = Calibration.fit(
            training, fit.inner_logits, coverage, balanced=method.balanced
        )
        return cls(method, fit.model, training.task, calibration)

    def score(self, case: Case, focus: Focus | None = None) -> Score:
        """Score a patient alone, so that no other patient's tiles can touch the result."""
        task, prediction = self.task, self.model.predict(case)
        score, tile_logits = self.calibration.score(task, prediction.logits), prediction.tile_logits
        if self.method.heatmap == "attention":
            assert prediction.attention is not None
            return replace(
                score, tile_scores=(prediction.attention * case.tiles).astype(np.float32)
            )
        assert tile_logits is not None
        if self.method.heatmap == "evidence":
            return self._mapped(score, task.evidence, self.calibration.adjusted(tile_logits))
        direction = task.evidence(np.eye(task.width), score.call)
        rows = focus[case.name] if focus else _top_of_each_slide(case, tile_logits @ direction)
        shown = task.probability if task.maps_probability else task.evidence
        return replace(
            self._mapped(score, shown, tile_logits),
            tile_outputs=task.outputs(tile_logits).astype(np.float32),
            focus=rows,
            grad_cam=self.model.grad_cam(case, rows, direction),
        )

    def _mapped(
        self, score: Score, shown: Callable[[Floats, int], Floats], logits: Floats
    ) -> Score:
        task = self.task
        if not task.maps_probability:
            return replace(score, tile_scores=shown(logits, score.call).astype(np.float32))
        of_classes = np.stack([shown(logits, c) for c in range(task.width)], 1, dtype=np.float32)
        usual = of_classes[:, task.shown_class(score.call)]
        return replace(score, tile_scores=usual, class_scores=of_classes)


def _top_of_each_slide(case: Case, evidence: Floats) -> Integers:
    tops = [rows.start + np.argsort(-evidence[rows])[:GRAD_CAM_TILES] for rows in case.rows_of_bags]
    return np.concatenate(tops)


def shared_focus(cases: Sequence[Case], earlier: Iterable[Sequence[Score]]) -> Focus:
    """The top tiles of a run's first tile network, which the later ones explain too."""
    for scores in earlier:
        pairs = zip(cases, scores, strict=True)
        if focus := {case.name: s.focus for case, s in pairs if s.focus is not None}:
            return focus
    return {}
