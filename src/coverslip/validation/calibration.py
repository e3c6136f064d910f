"""From a model's logits to probabilities, calls and prediction sets, by inner held-out patients."""

from math import floor
from typing import Self

import numpy as np

from coverslip.methods.base import Training
from coverslip.methods.blending import blend
from coverslip.settings import Record
from coverslip.tasks.base import Task
from coverslip.tasks.classification import Classification
from coverslip.tasks.regression import Regression
from coverslip.units import Floats
from coverslip.validation.score import Score

USUAL_COVERAGE = 0.9
# Far enough to span every value that a regression can predict.
_NO_BOUND = 100.0


class Calibration(Record):
    """Classes fill all but `reach`, which is a regression's. Survival needs none of it."""

    scale: float = 1
    offset: list[float] = [0]
    """With `scale`, it gives the probabilities that calls are made from."""
    prevalence: list[float] = []
    """Those probabilities are weighted by this to be reported."""
    floors: list[float] = []
    """For each class, the probability below which it leaves the prediction set."""
    reach: float | None = None
    """From a value's logit to either end of its interval."""

    @classmethod
    def fit(cls, training: Training, logits: Floats, coverage: float, *, balanced: bool) -> Self:
        """From the training cases' inner held-out `logits`, which are NaN for some.

        Balanced, the call is the likeliest class of a cohort with equal classes. That puts each
        class's threshold at its prevalence, where balanced accuracy is highest.
        """
        task, known = training.task, ~np.isnan(logits).any(axis=1)
        if isinstance(task, Regression):
            errors = np.abs(task.least_squares_targets(training.targets) - logits)[known, 0]
            return cls(reach=-conformal_floor(-errors, coverage, -_NO_BOUND))
        if not isinstance(task, Classification):
            return cls()
        (scale,), offset = blend(
            training, logits[None], expected=1, doubt=0.5, balanced=balanced, offset_doubt=0.5
        )
        outputs, targets = task.outputs(scale * logits[known] + offset), training.targets[known]
        counts = task.counts(training.targets) if balanced else np.ones(task.class_count)
        return cls(
            scale=scale,
            offset=offset.tolist(),
            prevalence=(counts / counts.sum()).tolist(),
            floors=[
                conformal_floor(outputs[targets == c, c], coverage, 0)
                for c in range(task.class_count)
            ],
        )

    def adjusted(self, logits: Floats) -> Floats:
        """A case's logits, or its tiles', on the scale that calls are made from."""
        return np.asarray(self.scale * logits + self.offset)

    def score(self, task: Task, logits: Floats) -> Score:
        """One case's answer. Its set always holds its call."""
        output = task.outputs(self.adjusted(logits))
        if self.reach is not None:
            ends = task.outputs(logits + np.array([-self.reach, self.reach]))
            return Score(logits, output, plausible=ends)
        if not isinstance(task, Classification):
            return Score(logits, output)
        call, weighted = int(task.calls(output)), output * self.prevalence
        likely = (output >= self.floors) | (np.arange(task.class_count) == call)
        return Score(
            logits, weighted / weighted.sum(), call, float(output[call]), task.plausible(likely)
        )


def conformal_floor(values: Floats, coverage: float, least: float) -> float:
    """One more value like these reaches this with a probability of at least `coverage`."""
    may_miss = floor((len(values) + 1) * (1 - coverage) + 1e-9)
    return float(np.sort(values)[may_miss - 1]) if may_miss else least
