"""Figures with 95% intervals that allow for refitting across folds.

Folds share most of their training patients, so their errors move together, and resampling the
held-out predictions alone understates the uncertainty. Nadeau and Bengio's correction (Machine
Learning, 2003) raises the variance of a k-fold figure by 1 + k / (k - 1). Here it is applied by a
Bayesian bootstrap whose patient weights have that much more variance.
"""

from collections.abc import Mapping
from math import sqrt

import numpy as np

from coverslip.settings import Record
from coverslip.tasks.base import Targets, Task
from coverslip.units import Floats, Integers

_DRAWS_PER_BLOCK, _BLOCKS = 250, 8
_Z = 1.959964


class Figure(Record):
    """A figure over all scored patients, pooled, with its 95% interval."""

    value: float
    low: float
    high: float
    folds: list[float] = []
    """The same figure within each fold."""
    fold_deviation: float | None = None

    def __str__(self) -> str:
        """The value and its interval."""
        return f"{self.value:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"


class Figures(Record):
    """All that is measured of one or more methods on the same patients."""

    methods: dict[str, dict[str, Figure]]
    differences: dict[str, dict[str, Figure]]
    """Each later method's figures minus the first one's, paired by patient."""


def measure(
    task: Task,
    targets: Targets,
    outputs: Mapping[str, Floats],
    fold_of: Integers | None,
    seed: int,
    patients: Integers | None = None,
) -> Figures:
    """Measure each method. Without folds the model was fixed, so there is no refitting to add.

    Where cases are slides, `patients` numbers their owners, who are resampled whole.
    """
    patients = np.arange(len(targets)) if patients is None else patients
    cases_per_patient = len(targets) / (patients.max() + 1)
    folds = np.unique(fold_of) if fold_of is not None else np.empty(0)
    inflation = 1 + len(folds) / (len(folds) - 1) if len(folds) else 1
    pooled_and_folds = np.array([np.ones(len(targets)), *(fold_of == fold for fold in folds)])
    exact = {name: task.figures(targets, of, pooled_and_folds) for name, of in outputs.items()}
    drawn = {
        name: _bootstrap(task, targets, of, patients, inflation, seed)
        for name, of in outputs.items()
    }

    methods = {}
    for name, of_method in outputs.items():
        supports = task.supports(targets, of_method)
        methods[name] = {
            key: _figure(
                values, drawn[name][key], supports.get(key, 0) / inflation / cases_per_patient
            )
            for key, values in exact[name].items()
        }
    first, *others = outputs
    differences = {
        name: {
            key: _figure(values - exact[first][key], drawn[name][key] - drawn[first][key])
            for key, values in exact[name].items()
        }
        for name in others
    }
    return Figures(methods=methods, differences=differences)


def _bootstrap(
    task: Task, targets: Targets, outputs: Floats, patients: Integers, inflation: float, seed: int
) -> dict[str, Floats]:
    """The same seed gives each method the same weights, which pairs them."""
    rng = np.random.default_rng(seed)
    shape = (_DRAWS_PER_BLOCK, patients.max() + 1)
    blocks = [
        task.figures(targets, outputs, rng.gamma(1 / inflation, 1, shape)[:, patients])
        for _ in range(_BLOCKS)
    ]
    return {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}


def _figure(pooled_and_folds: Floats, draws: Floats, support: float = 0) -> Figure:
    value, *folds = pooled_and_folds.tolist()
    ends = [value, *np.quantile(draws, [0.025, 0.975])]
    # A bootstrap sees no doubt in a perfect score on ten patients. Wilson's interval does.
    ends += _wilson(value, support) if support else []
    deviation = float(np.std(folds, ddof=1)) if folds else None
    return Figure(value=value, low=min(ends), high=max(ends), folds=folds, fold_deviation=deviation)


def _wilson(share: float, trials: float) -> list[float]:
    pull = _Z**2 / trials
    reach = _Z * sqrt(max(0, share * (1 - share)) / trials + pull / (4 * trials))
    return [min(1, max(0, (share + pull / 2 + side * reach) / (1 + pull))) for side in (-1, 1)]
