"""Everything that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Literal

from coverslip.cohort.facts import Facts
from coverslip.cohort.question import Label
from coverslip.features.case import Case, patient_numbers
from coverslip.methods.base import Method
from coverslip.report.mapped_slide import MappedSlide
from coverslip.slides.annotations import Annotations
from coverslip.slides.outcomes import Outcome
from coverslip.slides.tiling import Tiling
from coverslip.tasks.base import Scored, Targets
from coverslip.tasks.inference import AnyTask
from coverslip.units import Integers
from coverslip.validation.crossval import HeldOut
from coverslip.validation.intervals import Yardstick
from coverslip.validation.score import Score, together


@dataclass(frozen=True)
class Design:
    """How patients were held out."""

    fold_of: Integers
    fold_names: Sequence[str]
    split: Literal["patient", "site", "table"]
    seed: int


@dataclass(frozen=True)
class Study:
    """Patients and their scores, from cross-validation or from a saved model."""

    task: AnyTask
    cases: Sequence[Case]
    labels: Mapping[str, Label]
    """By the name of a case, for those that have one."""
    facts: Mapping[str, Facts]
    methods: Mapping[str, Method]
    results: Mapping[str, HeldOut]
    """By the same names as `methods`, and then any with covariates. The verdict is on the first."""
    outcomes: Sequence[Outcome]
    features: str
    """How the features were made, in words."""
    tiling: Tiling | None
    coverage: float
    design: Design | None = None
    """None when a saved model did the scoring."""
    seen: frozenset[str] = frozenset()
    """Patients that the saved model was surely trained on."""
    same_id: frozenset[str] = frozenset()
    """Other patients, whose id is that of a training patient. Neither kind counts."""
    unfamiliar: frozenset[str] = frozenset()
    """Cases with a slide unlike those of the saved model's training."""
    unmatched_rows: Sequence[str] = field(default_factory=list)
    annotations: Mapping[str, Annotations] = field(default_factory=dict)
    """By slide name."""
    note: str = ""

    @property
    def unit(self) -> str:
        """What a case is."""
        return "slide" if self.cases[0].slide else "patient"

    @property
    def first(self) -> str:
        """The method that the verdict is on."""
        return next(iter(self.methods))

    @property
    def fold_of(self) -> Integers | None:
        """Each case's, in a cross-validation."""
        return self.design.fold_of if self.design else None

    @cached_property
    def judged(self) -> list[Case]:
        """The cases that count towards figures."""
        met = self.seen | self.same_id
        return [c for c in self.cases if c.name in self.labels and c.patient not in met]

    @cached_property
    def targets(self) -> Targets:
        """Of the judged cases."""
        return self.task.encode([self.labels[case.name] for case in self.judged])

    @cached_property
    def scores(self) -> dict[str, list[Score]]:
        """Each method's, for the judged cases."""
        judged = set(self.judged)
        counts = [case in judged for case in self.cases]
        return {name: list(compress(of.scores, counts)) for name, of in self.results.items()}

    @cached_property
    def scored(self) -> dict[str, Scored]:
        """The same, as arrays."""
        return {name: together(scores) for name, scores in self.scores.items()}

    @cached_property
    def yardstick(self) -> Yardstick:
        """Of the judged cases."""
        return Yardstick.of(self.task, self.targets, self.fold_of, patient_numbers(self.judged))

    @cached_property
    def mapped_slides(self) -> list[MappedSlide]:
        """The slides whose tiles have coordinates."""
        return [
            MappedSlide(
                position,
                bag,
                bag.layout,
                rows,
                case.sources[number] if case.sources else None,
                self.annotations.get(bag.name, Annotations({})).placed(bag.layout.origin),
            )
            for position, case in enumerate(self.cases)
            for number, (bag, rows) in enumerate(zip(case.bags, case.rows_of_bags, strict=True))
            if bag.layout
        ]

    @property
    def covariates(self) -> list[str]:
        """The names of their columns."""
        return list(dict.fromkeys(name for of in self.facts.values() for name in of.covariates))


def file_name(method: str) -> str:
    """A method's name as part of a file's. Windows allows no colon there."""
    return method.lower().replace(":", "-").replace(" ", ".")
