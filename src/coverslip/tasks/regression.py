"""A number, such as mutation burden. A skewed one is learnt on a log scale."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np

from coverslip.cohort.question import Label
from coverslip.settings import Record
from coverslip.tasks.base import Loss, Scored, Targets, share, weight_below
from coverslip.tasks.scalar import Scalar, quartiles
from coverslip.units import Floats, Integers
from coverslip.wording import counted

if TYPE_CHECKING:
    from torch import Tensor

_SKEWED_FROM = 1
# No prediction goes further than this many deviations from the mean, on the learnt scale.
_REACH = 6


class Scale(Record):
    """From the target's own units to a standard score, and back."""

    origin: float | None = None
    """The logarithm is taken of the distance above this. None takes no logarithm."""
    mean: float = 0
    deviation: float = 1

    @classmethod
    def of(cls, values: Floats) -> Self:
        """For values with a long right tail, the origin that leaves the least skew."""
        origin = None
        if _skew(values) > _SKEWED_FROM:
            origins = values.min() - values.std() * np.logspace(-2, 1, 31)
            origin = float(min(origins, key=lambda origin: abs(_skew(np.log(values - origin)))))
        even = cls(origin=origin).scores(values)
        return cls(origin=origin, mean=even.mean(), deviation=even.std() or 1)

    def scores(self, values: Floats) -> Floats:
        """Of training values."""
        even = values if self.origin is None else np.log(values - self.origin)
        return (even - self.mean) / self.deviation

    def values(self, scores: Floats) -> Floats:
        """Undo `scores`."""
        even = self.mean + self.deviation * scores.astype(np.float64).clip(-_REACH, _REACH)
        return np.asarray(even if self.origin is None else np.exp(even) + self.origin)


def _skew(values: Floats) -> float:
    return float(((values - values.mean()) ** 3).mean() / (values.std() or 1) ** 3)


class Regression(Scalar):
    """Predictions and figures are in the target's own units."""

    headline: ClassVar[str] = "spearman"
    chance: ClassVar[float] = 0

    kind: Literal["regression"] = "regression"
    scale: Scale = Scale()

    def encode(self, labels: Sequence[Label]) -> Targets:
        """The numbers."""
        return np.array([float(label.value) for label in labels])

    def fitted_to(self, training: Targets) -> Self:
        """With the scale of these values."""
        return self.model_copy(update={"scale": Scale.of(training)})

    def tally(self, targets: Targets) -> dict[str, float]:
        """The range and the median."""
        least, median, most = np.quantile(targets, [0, 0.5, 1]).tolist()
        return {"least": least, "median": median, "most": most}

    def shortage(self, targets: Targets, fewest: int) -> str | None:
        """A correlation needs as many patients as two classes would."""
        if len(targets) >= 2 * fewest:
            return None
        return f"Each half of '{self.target}' has only {counted(len(targets) // 2, 'patient')}"

    def strata(self, targets: Targets) -> Integers:
        """The quartiles."""
        return quartiles(targets)

    def loss(self, training: Targets, *, balanced: bool) -> Loss:  # noqa: ARG002
        """Half the squared error, on the learnt scale."""

        def squared_error(logits: "Tensor", targets: "Tensor") -> "Tensor":
            wanted = logits.new_tensor(self.scale.scores(targets.numpy()))
            return (logits[:, 0] - wanted).square().mean() / 2

        return squared_error

    def least_squares_targets(self, targets: Targets) -> Floats:
        """The standard scores."""
        return self.scale.scores(targets)[:, None]

    def outputs(self, logits: Floats) -> Floats:
        """The value. From a log scale it is a patient's typical value, not their mean one."""
        return self.scale.values(logits)

    def evidence_name(self, call: int) -> str:  # noqa: ARG002
        """The same for every case."""
        return f"a higher {self.target}"

    def figures(self, targets: Targets, scored: Scored, weights: Floats) -> dict[str, Floats]:
        """Spearman's correlation, R², and the mean absolute and root mean square errors."""
        shares = weights / weights.sum(axis=1, keepdims=True)
        errors = scored.outputs[:, 0] - targets
        variance = (shares * (targets - (shares @ targets)[:, None]) ** 2).sum(axis=1)
        first, second = (
            weight_below(of, shares, of) - 0.5 for of in (targets, scored.outputs[:, 0])
        )
        spreads = np.sqrt((shares * first**2).sum(axis=1) * (shares * second**2).sum(axis=1))
        return {
            "spearman": share(
                (shares * first * second).sum(axis=1), np.where(spreads > 1e-12, spreads, 0)
            ),
            "r2": share(variance - shares @ errors**2, variance),
            "mae": shares @ np.abs(errors),
            "rmse": np.sqrt(shares @ errors**2),
        }
