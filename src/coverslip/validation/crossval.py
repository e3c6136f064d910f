"""Scoring every patient once, by a model that saw none of their slides."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from coverslip.files import atomic
from coverslip.methods.base import LearningCurve, Method, State, Training, nested
from coverslip.units import Floats, Integers, Mask
from coverslip.validation.calibration import USUAL_COVERAGE
from coverslip.validation.score import Score
from coverslip.validation.scoring import Focus, Predictor

Item = TypeVar("Item")

# Of a fold's progress. A tile network can take minutes to score, and must not seem stuck.
_SCORING_SHARE = 0.2
_FINISHED = ".safetensors"
_CURVES = TypeAdapter(list[LearningCurve])


@dataclass(frozen=True)
class HeldOut:
    """Patients' held-out scores, with what the fits that gave them showed."""

    scores: Sequence[Score]
    curves: list[LearningCurve] = field(default_factory=list)
    inner_logits: list[Floats] = field(default_factory=list)
    """Of each fit's training cases."""

    def save(self, path: Path) -> None:
        """Keep a finished fold, so that an interrupted run goes on from it."""
        arrays = {
            "curves": np.frombuffer(_CURVES.dump_json(self.curves), np.uint8),
            "inner_logits": np.array(self.inner_logits),
        }
        for position, score in enumerate(self.scores):
            arrays |= nested(str(position), score.state())
        with atomic(path) as draft:
            draft.write_bytes(save(arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Undo `save`."""
        arrays = load_file(path)
        curves = _CURVES.validate_json(arrays.pop("curves").tobytes())
        inner_logits = list(arrays.pop("inner_logits"))
        fields: dict[int, State] = defaultdict(dict)
        for key, values in arrays.items():
            position, name = key.split(".")
            fields[int(position)][name] = values
        return cls([Score.restore(fields[at]) for at in sorted(fields)], curves, inner_logits)


def training_for(cohort: Training, held: Mask) -> Training:
    """All that may be seen by what scores the held cases."""
    return cohort.only(~held).with_fitted_task()


def in_cohort_order(of_folds: Iterable[Sequence[Item]], fold_of: Integers) -> list[Item]:
    """Join what each fold gave for its own cases."""
    items = [item for of_fold in of_folds for item in of_fold]
    return [items[at] for at in np.argsort(np.argsort(fold_of, kind="stable"))]


def each_fold(fold_of: Integers) -> list[Mask]:
    """The cases that each fold holds out."""
    return [fold_of == fold for fold in np.unique(fold_of)]


def score_fold(
    method: Method,
    cohort: Training,
    held: Mask,
    focus: Focus | None = None,
    coverage: float = USUAL_COVERAGE,
) -> HeldOut:
    """Fit on the other patients, then score the held ones. Their labels are never read."""
    training = training_for(cohort, held)
    fit, scores = method.fit(training.as_share(1 - _SCORING_SHARE)), []
    predictor = Predictor.of(method, fit, training, coverage)
    for case in cohort.only(held).cases:
        scores.append(predictor.score(case, focus))
        cohort.advance(_SCORING_SHARE / int(held.sum()))
    return HeldOut(scores, fit.curves, [fit.inner_logits])


def _resumed_fold(
    method: Method, held: Mask, focus: Focus | None, coverage: float, cohort: Training
) -> HeldOut:
    """A finished fold is kept, and read back if the run is started again."""
    if not cohort.checkpoints:
        return score_fold(method, cohort, held, focus, coverage)
    finished = cohort.checkpoints.with_suffix(_FINISHED)
    with suppress(FileNotFoundError, SafetensorError):
        earlier = HeldOut.load(finished)
        cohort.advance(1)
        return earlier
    result = score_fold(method, cohort, held, focus, coverage)
    result.save(finished)
    shutil.rmtree(cohort.checkpoints, ignore_errors=True)
    return result


def cross_validate(
    method: Method,
    cohort: Training,
    fold_of: Integers,
    focus: Focus | None = None,
    coverage: float = USUAL_COVERAGE,
) -> HeldOut:
    """Every patient's held-out score, in the cohort's order."""
    results = []
    for fold, held in enumerate(each_fold(fold_of)):
        of_fit = cohort.checkpoints / f"fold{fold}" if cohort.checkpoints else None
        work = partial(_resumed_fold, method, held, focus, coverage)
        results.append(replace(cohort, checkpoints=of_fit).delegate(work, gpu=method.needs.pixels))
    folds = [result() for result in results]
    return HeldOut(
        in_cohort_order((fold.scores for fold in folds), fold_of),
        [curve for fold in folds for curve in fold.curves],
        [logits for fold in folds for logits in fold.inner_logits],
    )
