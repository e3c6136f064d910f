"""Scoring every patient once, by a model that saw none of their slides."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load_file, save

from coverslip.errors import InputError
from coverslip.files import atomic
from coverslip.methods.base import LearningCurve, Method, Training
from coverslip.tasks.base import Targets, Task
from coverslip.units import Integers, Mask
from coverslip.validation.scoring import Score, score_case

# Whichever fold is held out, this leaves two of each class: one to learn from and one to stop by.
_FEWEST_OF_A_CLASS = 4
_CURVES = TypeAdapter(list[LearningCurve])


def require_enough_patients(task: Task, targets: Targets, folds: int) -> None:
    """Refuse a cohort that cannot be dealt into this many folds."""
    fewest = max(folds, _FEWEST_OF_A_CLASS)
    if shortage := task.shortage(targets, fewest):
        fewer = "" if task.shortage(targets, _FEWEST_OF_A_CLASS) else "use fewer --folds, "
        raise InputError(
            f"{shortage}, and {folds} folds need at least {fewest}. Add patients, {fewer}or merge "
            "or empty those labels in the table."
        )


@dataclass(frozen=True)
class HeldOut:
    """Patients' held-out scores, with the learning curves of the models that gave them."""

    scores: Sequence[Score]
    curves: list[LearningCurve]

    def save(self, path: Path) -> None:
        """Keep a finished fold, so that an interrupted run goes on from it."""
        arrays = {
            "outputs": np.array([score.output for score in self.scores]),
            "tile_scores": np.concatenate([score.tile_scores for score in self.scores]),
            "ends": np.cumsum([len(score.tile_scores) for score in self.scores]),
            "curves": np.frombuffer(_CURVES.dump_json(self.curves), np.uint8),
        }
        with atomic(path) as draft:
            draft.write_bytes(save(arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Undo `save`."""
        arrays = load_file(path)
        tile_scores = np.split(arrays["tile_scores"], arrays["ends"][:-1])
        scores = [Score(*pair) for pair in zip(arrays["outputs"], tile_scores, strict=True)]
        return cls(scores, _CURVES.validate_json(arrays["curves"].tobytes()))


def score_fold(method: Method, cohort: Training, held: Mask) -> HeldOut:
    """Fit on the other patients, then score the held ones. Their labels are never read."""
    fit = method.fit(cohort.only(~held))
    cases = cohort.only(held).cases
    return HeldOut([score_case(method, fit.model, cohort.task, c) for c in cases], fit.curves)


def cross_validate(
    method: Method, cohort: Training, fold_of: Integers, checkpoints: Path | None = None
) -> HeldOut:
    """Every patient's held-out score, in the cohort's order."""
    scores: dict[int, Score] = {}
    curves = []
    for fold in np.unique(fold_of):
        checkpoint = checkpoints / f"fold{fold}.safetensors" if checkpoints else None
        if checkpoint and checkpoint.exists():
            held_out = HeldOut.load(checkpoint)
            cohort.advance(1)
        else:
            held_out = score_fold(method, cohort, fold_of == fold)
            if checkpoint:
                held_out.save(checkpoint)
        scores.update(zip(np.flatnonzero(fold_of == fold).tolist(), held_out.scores, strict=True))
        curves += held_out.curves
    return HeldOut([scores[index] for index in range(len(fold_of))], curves)
