"""Figures with 95% intervals that allow for refitting across folds.

Folds share most of their training patients, so their errors move together, and resampling the
held-out predictions alone understates the uncertainty. Nadeau and Bengio's correction (Machine
Learning, 2003) raises the variance of a k-fold figure by 1 + k / (k - 1). Here it is applied by a
Bayesian bootstrap whose patient weights have that much more variance.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan, sqrt
from typing import Self

import numpy as np

from coverslip.settings import Record
from coverslip.tasks.base import Scored, Targets, Task
from coverslip.units import Floats, Integers, Mask
from coverslip.validation.crossval import each_fold

_DRAWS_PER_BLOCK, _BLOCKS = 250, 8
_Z = 1.959964


class Figure(Record):
    """A figure over all scored patients, pooled, with its 95% interval."""

    value: float
    low: float
    high: float
    folds: list[float | None] = []
    """The same figure within each fold, or None where its labels are all alike."""
    fold_deviation: float | None = None

    @property
    def brief(self) -> str:
        """For running text."""
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"

    def __str__(self) -> str:
        """The value and its interval."""
        return f"{self.value:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"


class Figures(Record):
    """All that is measured of one or more methods on the same patients."""

    methods: dict[str, dict[str, Figure]]
    differences: dict[str, dict[str, Figure]]
    """Each later method's figures minus the first one's, paired by patient."""


@dataclass(frozen=True)
class Yardstick:
    """Labelled cases, against which any method's answers for them are measured."""

    task: Task
    targets: Targets
    patients: Integers
    """A number for each case's patient, who is resampled whole."""
    fold_of: Integers | None = None
    """None for a fixed model, whose figures have no refitting to allow for."""
    inflation: float = 1

    @classmethod
    def of(
        cls,
        task: Task,
        targets: Targets,
        fold_of: Integers | None,
        patients: Integers | None = None,
    ) -> Self:
        """Without `patients`, each case is one."""
        folds = 0 if fold_of is None else len(np.unique(fold_of))
        patients = np.arange(len(targets)) if patients is None else patients
        return cls(task, targets, patients, fold_of, 1 + folds / (folds - 1) if folds else 1)

    def only(self, chosen: Mask) -> Self:
        """Some of the cases, which the same fits scored."""
        patients = np.unique(self.patients[chosen], return_inverse=True)[1]
        fold_of = None if self.fold_of is None else self.fold_of[chosen]
        return replace(self, targets=self.targets[chosen], patients=patients, fold_of=fold_of)

    def measure(self, scored: Mapping[str, Scored]) -> Figures:
        """Each method's figures, and their differences."""
        exact = {name: self._pooled_and_folds(of) for name, of in scored.items()}
        drawn = {name: self._drawn(of) for name, of in scored.items()}
        methods = {}
        for name, of_method in scored.items():
            supports = self.task.supports(self.targets, of_method)
            methods[name] = {
                key: self._figure(values, drawn[name][key], supports.get(key, 0))
                for key, values in exact[name].items()
            }
        first, *others = scored
        differences = {
            name: {
                key: self._figure(values - exact[first][key], drawn[name][key] - drawn[first][key])
                for key, values in exact[name].items()
            }
            for name in others
        }
        return Figures(methods=methods, differences=differences)

    def headline(self, scored: Scored) -> Figure:
        """The figure that verdicts rest on."""
        return self.measure({"": scored}).methods[""][self.task.headline]

    def within(self, groups: Sequence[Mask], scored: Scored) -> Figure:
        """The headline figure inside each group, averaged by how much each group can tell."""
        task, key = self.task, self.task.headline
        supports = [task.supports(self.targets[own], scored[own]).get(key, 0) for own in groups]
        sizes = np.array([s or own.sum() - 1 for s, own in zip(supports, groups, strict=True)])

        def averaged(weights: Floats) -> Floats:
            figures = [task.figures(self.targets[g], scored[g], weights[:, g])[key] for g in groups]
            shares = sizes[:, None] * [weights[:, own].mean(axis=1) for own in groups]
            return np.asarray(np.average(figures, axis=0, weights=shares))

        draws = np.concatenate([averaged(weights) for weights in self._weights()])
        return self._figure(averaged(np.ones((1, len(self.targets)))), draws, sum(supports))

    def _pooled_and_folds(self, scored: Scored) -> dict[str, Floats]:
        """A fold whose labels are all alike has NaN."""
        everyone = np.ones(len(self.targets), bool)
        groups = [everyone, *([] if self.fold_of is None else each_fold(self.fold_of))]
        figures = [
            self.task.figures(self.targets[own], scored[own], np.ones((1, own.sum())))
            for own in groups
        ]
        usable = [own is everyone or self.task.can_measure(self.targets[own]) for own in groups]
        return {key: np.where(usable, [of[key][0] for of in figures], np.nan) for key in figures[0]}

    def _weights(self) -> Iterator[Floats]:
        """Every method gets the same weights, which pairs them."""
        rng, shape = np.random.default_rng(0), (_DRAWS_PER_BLOCK, self.patients.max() + 1)
        return (rng.gamma(1 / self.inflation, 1, shape)[:, self.patients] for _ in range(_BLOCKS))

    def _drawn(self, scored: Scored) -> dict[str, Floats]:
        blocks = [self.task.figures(self.targets, scored, weights) for weights in self._weights()]
        return {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}

    def _figure(self, pooled_and_folds: Floats, draws: Floats, support: float = 0) -> Figure:
        value, *of_folds = pooled_and_folds.tolist()
        ends = [value, *np.quantile(draws, [0.025, 0.975])]
        if support:
            # A bootstrap sees no doubt in a perfect score on ten patients. Wilson's interval does.
            patients_per_case = (self.patients.max() + 1) / len(self.targets)
            ends += _wilson(value, support * patients_per_case / self.inflation)
        known = [figure for figure in of_folds if not isnan(figure)]
        return Figure(
            value=value,
            low=min(ends),
            high=max(ends),
            folds=[None if isnan(figure) else figure for figure in of_folds],
            fold_deviation=float(np.std(known, ddof=1)) if len(known) > 1 else None,
        )


def _wilson(share: float, trials: float) -> list[float]:
    pull = _Z**2 / trials
    reach = _Z * sqrt(max(0, share * (1 - share)) / trials + pull / (4 * trials))
    return [min(1, max(0, (share + pull / 2 + side * reach) / (1 + pull))) for side in (-1, 1)]
