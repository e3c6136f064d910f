"""What every kind of task provides, so that no method needs to know the kind."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coverslip.cohort.question import Label
from coverslip.settings import Record
from coverslip.units import Floats, Integers, Mask

if TYPE_CHECKING:
    from torch import Tensor

Targets: TypeAlias = NDArray[Any]
"""Labels as numbers, a row for each case. Only their task knows what they mean."""
Loss: TypeAlias = Callable[["Tensor", "Tensor"], "Tensor"]
"""From logits (cases, width) and targets to one number."""
Vote: TypeAlias = Literal["mean", "majority"]


@dataclass(frozen=True)
class Scored:
    """What a method says of some cases."""

    outputs: Floats
    calls: Integers
    """Each case's class, by the thresholds of the model that scored it. Without classes, 0."""

    def __getitem__(self, chosen: Mask | Integers) -> "Scored":
        """Of some of the cases."""
        return Scored(self.outputs[chosen], self.calls[chosen])


class Task(Record):
    """A question about patients, taken from one column of a table."""

    headline: ClassVar[str]
    """The figure that the verdict rests on."""
    chance: ClassVar[float]
    """That figure for a model that knows nothing."""
    maps_probability: ClassVar[bool] = False

    target: str

    @property
    @abstractmethod
    def width(self) -> int:
        """How many logits a model gives."""

    @property
    def class_count(self) -> int:
        """How many classes there are for losses that label tiles. Some tasks have none."""
        return 0

    def classes_of(self, targets: "Tensor") -> "Tensor | None":  # noqa: ARG002
        """Each case's class, in a task that has classes."""
        return None

    @abstractmethod
    def encode(self, labels: Sequence[Label]) -> Targets:
        """The targets of these labels."""

    def fitted_to(self, training: Targets) -> Self:  # noqa: ARG002
        """The task with any scale of its own taken from the training targets alone."""
        return self

    def shown_class(self, call: int) -> int:
        """The class that the heatmap of a case with this call is about."""
        return call

    def cells(self, label: Label | None) -> dict[str, str | float]:
        """A case's label in predictions.csv."""
        return {"label": label.value if label else ""}

    @abstractmethod
    def tally(self, targets: Targets) -> dict[str, float]:
        """A few numbers that sum up the labels, such as each class's count."""

    @abstractmethod
    def shortage(self, targets: Targets, fewest: int) -> str | None:
        """What falls below `fewest` patients, in words, if anything does."""

    def can_measure(self, targets: Targets) -> bool:
        """Whether the headline figure means anything for a group with these labels."""
        return len(np.unique(targets)) > 1

    @abstractmethod
    def strata(self, targets: Targets) -> Integers:
        """Groups of cases that every fold should get an even share of."""

    @abstractmethod
    def loss(self, training: Targets, *, balanced: bool) -> Loss:
        """The loss, with any weights taken from the training targets."""

    @abstractmethod
    def least_squares_targets(self, targets: Targets) -> Floats:
        """Values (cases, width) whose least-squares fit points the way that logits should."""

    @abstractmethod
    def outputs(self, logits: Floats) -> Floats:
        """What the user sees of logits (cases, width), such as probabilities."""

    def calls(self, outputs: Floats) -> Integers:
        """The class that each output stands for, where no threshold has been chosen."""
        return np.zeros(outputs.shape[:-1], np.int64)

    def scored(self, outputs: Floats) -> Scored:
        """Outputs with those calls."""
        return Scored(outputs, self.calls(outputs))

    def pool(self, tile_logits: Floats, vote: Vote) -> Floats:
        """A patient's logits from their tiles'. Without classes, the majority is the median."""
        return np.asarray(
            (np.mean if vote == "mean" else np.median)(tile_logits, axis=0), np.float64
        )

    def probability(self, tile_logits: Floats, call: int) -> Floats:
        """Each tile's probability of `evidence_name(call)`, in a task that `maps_probability`."""
        raise NotImplementedError

    @abstractmethod
    def evidence(self, tile_logits: Floats, call: int) -> Floats:
        """One number for each tile: how far it speaks for `evidence_name(call)`."""

    @abstractmethod
    def evidence_name(self, call: int) -> str:
        """The class, or else what a higher logit means."""

    @abstractmethod
    def columns(self, output: Floats, call: int) -> dict[str, str | float]:
        """A case's cells in predictions.csv, from `prediction` on."""

    @abstractmethod
    def figures(self, targets: Targets, scored: Scored, weights: Floats) -> dict[str, Floats]:
        """Each figure, once for each row of `weights` (draws, cases)."""

    def supports(self, targets: Targets, scored: Scored) -> dict[str, float]:  # noqa: ARG002
        """For figures that are proportions, the number of patients that each rests on."""
        return {}


def share(part: Floats, whole: Floats) -> Floats:
    """A proportion, which is 0 of nothing."""
    return np.asarray(np.divide(part, whole, out=np.zeros_like(part), where=whole > 0))


def weight_below(values: Floats, weights: Floats, marks: Floats) -> Floats:
    """For each row of `weights`, the weight of the values below each mark, with ties as half."""
    order = np.argsort(values)
    below = np.pad(np.cumsum(weights[:, order], axis=1), ((0, 0), (1, 0)))
    ends = (np.searchsorted(values[order], marks, side) for side in ("left", "right"))
    return np.asarray(sum(below[:, end] for end in ends) / 2)
