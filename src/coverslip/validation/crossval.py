"""Scoring every patient once, by a model that saw none of their slides."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load_file, save

from coverslip.errors import InputError
from coverslip.files import atomic
from coverslip.methods.base import LearningCurve, Method, State, Training
from coverslip.tasks.base import Targets, Task
from coverslip.units import Integers, Mask
from coverslip.validation.scoring import Focus, Score, score_case

# Whichever fold is held out, this leaves two of each class: one to learn from and one to stop by.
_FEWEST_OF_A_CLASS = 4
_FINISHED = ".safetensors"
_CURVES = TypeAdapter(list[LearningCurve])


def require_enough_patients(task: Task, targets: Targets, folds: int) -> None:
    """Refuse a cohort that cannot be dealt into this many folds."""
    fewest = max(folds, _FEWEST_OF_A_CLASS)
    if shortage := task.shortage(targets, fewest):
        fewer = "" if task.shortage(targets, _FEWEST_OF_A_CLASS) else "use fewer --folds, "
        raise InputError(
            f"{shortage}, and {folds} folds need at least {fewest}. Add patients, {fewer}or use "
            "--merge or --leave-out."
        )


@dataclass(frozen=True)
class HeldOut:
    """Patients' held-out scores, with the learning curves of the models that gave them."""

    scores: Sequence[Score]
    curves: list[LearningCurve]

    def save(self, path: Path) -> None:
        """Keep a finished fold, so that an interrupted run goes on from it."""
        arrays = {
            f"{position}.{name}": np.ascontiguousarray(values)
            for position, score in enumerate(self.scores)
            for name, values in vars(score).items()
            if values is not None
        }
        arrays["curves"] = np.frombuffer(_CURVES.dump_json(self.curves), np.uint8)
        with atomic(path) as draft:
            draft.write_bytes(save(arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Undo `save`."""
        arrays = load_file(path)
        curves = _CURVES.validate_json(arrays.pop("curves").tobytes())
        fields: dict[int, State] = defaultdict(dict)
        for key, values in arrays.items():
            position, name = key.split(".")
            fields[int(position)][name] = values
        return cls([Score(**fields[position]) for position in sorted(fields)], curves)


def score_fold(method: Method, cohort: Training, held: Mask, focus: Focus | None = None) -> HeldOut:
    """Fit on the other patients, then score the held ones. Their labels are never read."""
    training = cohort.only(~held).with_fitted_task()
    fit, cases = method.fit(training), cohort.only(held).cases
    return HeldOut(
        [score_case(method, fit.model, training.task, c, focus) for c in cases], fit.curves
    )


def cross_validate(
    method: Method, cohort: Training, fold_of: Integers, focus: Focus | None = None
) -> HeldOut:
    """Every patient's held-out score, in the cohort's order."""
    scores: dict[int, Score] = {}
    curves = []
    for fold in np.unique(fold_of):
        of_fit = cohort.checkpoints / f"fold{fold}" if cohort.checkpoints else None
        if of_fit and of_fit.with_suffix(_FINISHED).exists():
            held_out = HeldOut.load(of_fit.with_suffix(_FINISHED))
            cohort.advance(1)
        else:
            held_out = score_fold(
                method, replace(cohort, checkpoints=of_fit), fold_of == fold, focus
            )
            if of_fit:
                held_out.save(of_fit.with_suffix(_FINISHED))
                shutil.rmtree(of_fit, ignore_errors=True)
        scores.update(zip(np.flatnonzero(fold_of == fold).tolist(), held_out.scores, strict=True))
        curves += held_out.curves
    return HeldOut([scores[index] for index in range(len(fold_of))], curves)
