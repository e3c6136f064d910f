"""What every kind of task provides, so that no method needs to know the kind."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coverslip.settings import Record
from coverslip.units import Floats, Integers

if TYPE_CHECKING:
    from torch import Tensor

Targets: TypeAlias = NDArray[Any]
"""Labels as numbers, a row for each case. Only their task knows what they mean."""
Loss: TypeAlias = Callable[["Tensor", "Tensor"], "Tensor"]
"""From logits (cases, width) and targets to one number."""
Vote: TypeAlias = Literal["mean", "majority"]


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
    def encode(self, labels: Sequence[str]) -> Targets:
        """The targets of these labels."""

    @abstractmethod
    def describe(self, targets: Targets) -> str:
        """The question and the spread of its labels, in a line."""

    @abstractmethod
    def shortage(self, targets: Targets, fewest: int) -> str | None:
        """What falls below `fewest` patients, in words, if anything does."""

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

    def pool(self, tile_logits: Floats, vote: Vote) -> Floats:
        """A patient's logits from their tiles'. Without classes, the majority is the median."""
        return np.asarray(
            (np.mean if vote == "mean" else np.median)(tile_logits, axis=0), np.float64
        )

    def probability(self, tile_logits: Floats, output: Floats) -> Floats:
        """Each tile's probability of `evidence_name(output)`, in a task that `maps_probability`."""
        raise NotImplementedError

    @abstractmethod
    def evidence(self, tile_logits: Floats, output: Floats) -> Floats:
        """One number for each tile: how far it speaks for `evidence_name(output)`."""

    @abstractmethod
    def evidence_name(self, output: Floats) -> str:
        """What the heatmap of a case with this output shows evidence for."""

    @abstractmethod
    def columns(self, output: Floats) -> dict[str, str | float]:
        """A case's cells in predictions.csv, from `prediction` on."""

    @abstractmethod
    def figures(self, targets: Targets, outputs: Floats, weights: Floats) -> dict[str, Floats]:
        """Each figure, once for each row of `weights` (draws, cases)."""

    @abstractmethod
    def supports(self, targets: Targets, outputs: Floats) -> dict[str, float]:
        """For figures that are proportions, the number of patients that each rests on."""
