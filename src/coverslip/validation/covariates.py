"""Clinical columns alone, and together with the slides, on the folds that the slides had."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Self, TypeAlias

import numpy as np

from coverslip.cohort.cells import label_key
from coverslip.cohort.numbers import number
from coverslip.cohort.vocabulary import evident_order
from coverslip.methods.base import Training
from coverslip.methods.blending import blend
from coverslip.methods.ridge import fit_ridge
from coverslip.methods.scaling import Scaling
from coverslip.settings import Record
from coverslip.tasks.base import Task
from coverslip.units import Floats, Integers
from coverslip.validation.calibration import Calibration
from coverslip.validation.crossval import HeldOut, each_fold, in_cohort_order, training_for
from coverslip.validation.score import Score

CLINICAL_ONLY, BOTH = "clinical only", "slides and clinical"
# A mistyped age of 650 must not decide a prediction.
_MOST_DEVIATIONS = 4

Cells: TypeAlias = Mapping[str, str]
"""A case's covariates by column. A gap is empty."""


class Coding(Record):
    """How a column becomes numbers. A gap, or a level not seen in training, is the mean."""

    levels: tuple[str, ...] | None
    """None for a column of numbers."""
    ordered: bool = False
    """Whether each level includes those below it, so that neighbouring stages are alike."""
    mean: list[float] = []
    deviation: float = 1

    @classmethod
    def of(cls, column: str, cells: Sequence[str]) -> Self:
        """From the training cases' cells."""
        filled = [cell for cell in cells if cell]
        levels = sorted(set(filled))
        if filled and all(number(level) is not None for level in levels):
            values = np.array([number(cell) for cell in filled], np.float64)
            return cls(levels=None, mean=[values.mean()], deviation=values.std() or 1)
        order = evident_order(column, levels, known_ordered=False)
        plain = cls(levels=tuple(map(label_key, order or levels)), ordered=bool(order))
        terms = np.array([plain.terms(cell) for cell in filled]).reshape(len(filled), len(levels))
        return plain.model_copy(update={"mean": terms.mean(axis=0).tolist() if filled else []})

    def knows(self, cell: str) -> bool:
        """Whether the cell has a value that the model can use."""
        return number(cell) is not None if self.levels is None else label_key(cell) in self.levels

    def terms(self, cell: str) -> Floats:
        """The cell's centred numbers."""
        if not self.knows(cell):
            return np.zeros(len(self.mean))
        if self.levels is None:
            distance = (np.array([number(cell)], np.float64) - self.mean) / self.deviation
            return np.asarray(distance.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))
        steps = np.arange(len(self.levels)) - self.levels.index(label_key(cell))
        return np.asarray((steps <= 0 if self.ordered else steps == 0) - np.array(self.mean or 0.0))


class ClinicalModel(Record):
    """Ridge regression on the covariates, and its logits weighted with those of the slides."""

    codings: dict[str, Coding]
    weights: list[list[float]]
    offset: list[float]
    calibration: Calibration
    shares: tuple[float, float]
    """Of the slides' logits and of the covariates'."""
    joint_offset: list[float]
    joint_calibration: Calibration

    @classmethod
    def fit(
        cls,
        training: Training,
        cells: Sequence[Cells],
        slide_logits: Floats,
        coverage: float,
        *,
        balanced: bool,
    ) -> Self:
        """`slide_logits` are the training cases' inner held-out ones."""
        codings = {name: Coding.of(name, [of[name] for of in cells]) for name in cells[0]}
        rows = np.array([_row(codings, of_case) for of_case in cells])
        ridge = fit_ridge(rows, Scaling.centring(rows), training, balanced=balanced)
        logits = np.stack([slide_logits, ridge.inner_logits])
        shares, offset = blend(training, logits, expected=1, doubt=0.5, balanced=balanced)
        joint = np.tensordot(shares, logits, axes=1) + offset
        return cls(
            codings=codings,
            weights=ridge.weights.tolist(),
            offset=ridge.offset.tolist(),
            calibration=Calibration.fit(training, ridge.inner_logits, coverage, balanced=balanced),
            shares=shares.tolist(),
            joint_offset=offset.tolist(),
            joint_calibration=Calibration.fit(training, joint, coverage, balanced=balanced),
        )

    def score(self, task: Task, cells: Cells, slides: Score) -> dict[str, Score]:
        """A case's answer from its covariates, and from those with its slides."""
        alone = _row(self.codings, cells) @ np.array(self.weights) + self.offset
        joint = self.shares[0] * slides.logits + self.shares[1] * alone + self.joint_offset
        return {
            CLINICAL_ONLY: self.calibration.score(task, alone),
            BOTH: self.joint_calibration.score(task, joint),
        }


def _row(codings: Mapping[str, Coding], cells: Cells) -> Floats:
    """It starts with a 0, so that it is never empty."""
    terms = (coding.terms(cells.get(name, "")) for name, coding in codings.items())
    return np.concatenate([np.zeros(1), *terms])


def as_results(scores: Sequence[Mapping[str, Score]]) -> dict[str, HeldOut]:
    """Each case's pair of answers, as the results of two more methods."""
    return {name: HeldOut([of_case[name] for of_case in scores]) for name in scores[0]}


def cross_validate_covariates(
    cohort: Training,
    cells: Sequence[Cells],
    fold_of: Integers,
    slides: HeldOut,
    coverage: float,
    *,
    balanced: bool,
) -> dict[str, HeldOut]:
    """Nothing is learnt from slides again: each fold's fit has left all that is needed."""
    of_folds = []
    for held, inner_logits in zip(each_fold(fold_of), slides.inner_logits, strict=True):
        training, own = training_for(cohort, held), list(compress(cells, ~held))
        model = ClinicalModel.fit(training, own, inner_logits, coverage, balanced=balanced)
        cases = np.flatnonzero(held).tolist()
        of_folds.append([model.score(training.task, cells[at], slides.scores[at]) for at in cases])
    return as_results(in_cohort_order(of_folds, fold_of))
