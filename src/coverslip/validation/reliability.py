"""Whether probabilities and prediction sets mean what they say."""

from collections.abc import Sequence

import numpy as np

from coverslip.settings import Record
from coverslip.tasks.base import Targets
from coverslip.tasks.classification import Classification
from coverslip.units import Floats, Mask
from coverslip.validation.score import Score, together

_BINS = 10


class ReliabilityCurve(Record):
    """For each tenth of the range of probabilities that holds cases."""

    cases: list[int]
    predicted: list[float]
    observed: list[float]

    @classmethod
    def of(cls, actual: Mask, probabilities: Floats) -> "ReliabilityCurve":
        """For one yes-or-no question."""
        bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(np.int64)
        groups = [bins == tenth for tenth in np.unique(bins)]
        return cls(
            cases=[own.sum() for own in groups],
            predicted=[probabilities[own].mean() for own in groups],
            observed=[actual[own].mean() for own in groups],
        )

    @property
    def error(self) -> float:
        """The mean gap between what was predicted and what was observed."""
        gaps = np.abs(np.subtract(self.predicted, self.observed))
        return float(np.average(gaps, weights=self.cases))


class Reliability(Record):
    """One method's. Brier scores and the error are means over the questions behind the AUC."""

    brier: float
    brier_of_guessing: float
    """Of giving everyone the class's share of the cohort."""
    calibration_error: float
    curves: dict[str, ReliabilityCurve]
    coverage: dict[str, float]
    """For each class, the share of its cases whose set holds it."""
    answered: float
    """The share of cases whose set is a single class."""
    accuracy_when_answered: float | None


def measure_reliability(
    task: Classification, targets: Targets, scores: Sequence[Score]
) -> Reliability:
    """Of held-out scores."""
    contrasts = task.contrasts(targets, together(scores).outputs)
    curves = {name: ReliabilityCurve.of(actual, of) for name, actual, of in contrasts}
    sets = np.array([score.plausible for score in scores])
    covered, single = sets[np.arange(len(targets)), targets], sets.sum(axis=1) == 1
    return Reliability(
        brier=np.mean([(of - actual) ** 2 for _, actual, of in contrasts]),
        brier_of_guessing=np.mean([actual.var() for _, actual, _ in contrasts]),
        calibration_error=np.mean([curve.error for curve in curves.values()]),
        curves=curves,
        coverage={name: covered[targets == c].mean() for c, name in enumerate(task.classes)},
        answered=single.mean(),
        accuracy_when_answered=covered[single].mean() if single.any() else None,
    )


def accuracy_by_sureness(targets: Targets, scores: Sequence[Score]) -> Floats:
    """The accuracy of the surest call, of the two surest, and so on."""
    order = np.argsort([-score.sureness for score in scores], kind="stable")
    right = (together(scores).calls == targets)[order]
    return np.asarray(right.cumsum() / np.arange(1, len(right) + 1))


def interval_coverage(targets: Targets, scores: Sequence[Score]) -> float:
    """The share of values that lie in their interval."""
    low, high = np.array([score.plausible for score in scores]).T
    return float(np.mean((low <= targets) & (targets <= high)))
