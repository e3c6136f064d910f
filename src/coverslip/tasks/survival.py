"""Time to an event, with censoring. A model's logit is a log relative hazard: higher is worse."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from coverslip.cohort.question import Label
from coverslip.cohort.shaping import EVENT
from coverslip.tasks.base import Loss, Scored, Targets, share
from coverslip.tasks.scalar import Scalar, quartiles
from coverslip.units import Floats, Integers
from coverslip.wording import counted

if TYPE_CHECKING:
    from torch import Tensor

_MOST_RISK = 20
_EVENTS_AT_ONCE = 512


class Survival(Scalar):
    """A target is a time, and 1 if the event was seen then."""

    headline: ClassVar[str] = "concordance"
    chance: ClassVar[float] = 0.5

    kind: Literal["survival"] = "survival"
    time_column: str

    def encode(self, labels: Sequence[Label]) -> Targets:
        """Shaped (cases, 2)."""
        rows = [(time, value == EVENT) for value, time in labels]
        return np.array(rows, np.float64).reshape(-1, 2)

    def cells(self, label: Label | None) -> dict[str, str | float]:
        """The event as 1 or 0, and the follow-up."""
        if not label or label.time is None:
            return {"label": "", "time": ""}
        return {"label": str(int(label.value == EVENT)), "time": label.time}

    def tally(self, targets: Targets) -> dict[str, float]:
        """The events and the censored."""
        events = int(targets[:, 1].sum())
        return {"events": events, "censored": len(targets) - events}

    def shortage(self, targets: Targets, fewest: int) -> str | None:
        """Events, not patients, carry the information."""
        events = int(targets[:, 1].sum())
        return None if events >= fewest else f"'{self.target}' has only {counted(events, 'event')}"

    def can_measure(self, targets: Targets) -> bool:
        """Someone must have outlived an event."""
        events = targets[targets[:, 1] > 0, 0]
        return bool(len(events) and events.min() < targets[:, 0].max())

    def strata(self, targets: Targets) -> Integers:
        """Events and the censored, each by quartile of time."""
        return 4 * targets[:, 1].astype(np.int64) + quartiles(targets[:, 0])

    def loss(self, training: Targets, *, balanced: bool) -> Loss:  # noqa: ARG002
        """Proportional hazards over the training patients' own hazard.

        Cox's partial likelihood compares patients within a batch, so it is nothing in a batch of
        one, and wrong in one of a single patient's tiles. This needs no other patient.
        """
        hazard_by = _cumulative_hazard(training)

        def negative_log_likelihood(logits: "Tensor", targets: "Tensor") -> "Tensor":
            risk = logits[:, 0].clamp(max=_MOST_RISK)
            expected = risk.new_tensor(hazard_by(targets[:, 0].numpy()))
            return (expected * risk.exp() - targets[:, 1].to(risk) * risk).mean()

        return negative_log_likelihood

    def least_squares_targets(self, targets: Targets) -> Floats:
        """Martingale residuals: the event seen, less the events expected in that follow-up."""
        return np.asarray(targets[:, 1] - _cumulative_hazard(targets)(targets[:, 0]))[:, None]

    def outputs(self, logits: Floats) -> Floats:
        """The risk."""
        return logits.astype(np.float64)

    def evidence_name(self, call: int) -> str:  # noqa: ARG002
        """The same for every case."""
        return f"earlier {self.target}"

    def figures(self, targets: Targets, scored: Scored, weights: Floats) -> dict[str, Floats]:
        """Harrell's concordance. Someone censored at an event's very time outlived it."""
        times, seen, risks = targets[:, 0], targets[:, 1] > 0, scored.outputs[:, 0]
        right, pairs = np.zeros((2, len(weights)))
        events = np.flatnonzero(seen)
        for first in np.split(events, range(_EVENTS_AT_ONCE, len(events), _EVENTS_AT_ONCE)):
            later = (times[:, None] > times[first]) | (
                (times[:, None] == times[first]) & ~seen[:, None]
            )
            credit = later * (1 + np.sign(risks[first] - risks[:, None])) / 2
            right += (weights @ credit * weights[:, first]).sum(axis=1)
            pairs += (weights @ later.astype(np.float64) * weights[:, first]).sum(axis=1)
        return {"concordance": np.where(pairs > 0, share(right, pairs), self.chance)}

    def supports(self, targets: Targets, scored: Scored) -> dict[str, float]:  # noqa: ARG002
        """Chance concordance varies about as a proportion of three trials for each event does."""
        return {"concordance": min(3 * targets[:, 1].sum(), 2 * len(targets))}


def _cumulative_hazard(training: Targets) -> Callable[[Floats], Floats]:
    """The Nelson-Aalen estimate, as a function of time."""
    times, counts = np.unique(training[training[:, 1] > 0, 0], return_counts=True)
    at_risk = len(training) - np.searchsorted(np.sort(training[:, 0]), times)
    totals = np.r_[0, np.cumsum(counts / at_risk)]
    return lambda when: totals[np.searchsorted(times, when, side="right")]
