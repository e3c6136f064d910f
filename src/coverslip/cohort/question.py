"""What a user asks of a table. A model keeps it, so that new labels are read in the same way."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple, Self, TypeAlias

from pydantic import Field, model_validator

from coverslip.cohort.cells import label_key, tidy
from coverslip.settings import OneOrMore, Record, Several

TaskKind: TypeAlias = Literal["binary", "multiclass", "ordinal", "regression", "survival"]


class Label(NamedTuple):
    """A class, a number as text, or whether an event was seen at the end of a follow-up `time`."""

    value: str
    time: float | None = None


class Question(Record):
    """A column to predict, and how its values become labels."""

    target: str
    task: TaskKind | None = None
    positive: str | None = None
    """The positive class or, with a time column, the value that means the event happened."""
    order: Several[str] = ()
    """The classes from lowest to highest. With `cut`, it names them."""
    cut: OneOrMore[float] = ()
    """Each of these values is the lowest of a new class."""
    merge: OneOrMore[str] = ()
    """Each is NEW=OLD,OLD."""
    leave_out: OneOrMore[str] = ()
    time_column: str | None = None
    horizon: float | None = Field(None, gt=0)
    per: Literal["patient", "slide"] = "patient"

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if fault := next(self._faults(), None):
            raise ValueError(fault)
        return self

    def _faults(self) -> Iterator[str]:
        has_classes = self.cut or self.merge or self.leave_out or self.order or self.positive
        if (self.horizon or self.task == "survival") and not self.time_column:
            yield "--horizon and --task survival need --time-column"
        if self.time_column and self.task not in {None, "binary" if self.horizon else "survival"}:
            yield "--time-column makes the task survival, or binary with --horizon"
        if self.time_column and (self.cut or self.order):
            yield "--cut and --order cannot be used with --time-column"
        if self.task == "regression" and has_classes:
            yield "regression has no classes to cut, merge, order or leave out"
        if self.cut and self.merge:
            yield "--cut makes the classes, so there is none to --merge"
        if not all(tidy(part) for rule in self.merge for part in rule.partition("=")):
            yield "--merge takes NEW=OLD,OLD, such as low=G1,G2"
        if self.cut and self.order and len(self.order) != len(set(self.cut)) + 1:
            yield "--order must name one class more than there are cuts"
        if len(set(map(label_key, self.order))) < len(self.order):
            yield "--order names a class twice"

    @property
    def classes_in_order(self) -> tuple[str, ...]:
        """As given, or as the cuts make them."""
        if self.order or not self.cut:
            return self.order
        cuts = sorted(set(self.cut))
        between = (f"{low:g} to under {high:g}" for low, high in pairwise(cuts))
        return (f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} or more")

    @property
    def merged_into(self) -> dict[str, str]:
        """The new class of each old one, by `label_key`."""
        rules = (rule.partition("=") for rule in self.merge)
        return {label_key(old): tidy(new) for new, _, olds in rules for old in olds.split(",")}
