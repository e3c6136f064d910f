"""Everything that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from coverslip.cohort.question import Label
from coverslip.features.case import Case
from coverslip.methods.base import Method
from coverslip.slides.source import Outcome
from coverslip.tasks.base import Targets
from coverslip.tasks.inference import AnyTask
from coverslip.units import Floats, Integers
from coverslip.validation.crossval import HeldOut


@dataclass(frozen=True)
class Study:
    """Patients and their scores, from cross-validation or from a saved model."""

    task: AnyTask
    cases: Sequence[Case]
    labels: Mapping[str, Label]
    """By the name of a case, for those that have one."""
    methods: Mapping[str, Method]
    results: Mapping[str, HeldOut]
    """By the same names as `methods`. The verdict is on the first."""
    outcomes: Sequence[Outcome]
    features: str
    """How the features were made, in words."""
    fold_of: Integers | None = None
    """None when a saved model did the scoring."""
    seen: frozenset[str] = frozenset()
    """Patients with a slide that the saved model was trained on."""
    pretrained_on: frozenset[str] = frozenset()
    """The fingerprints of the slides that `pretrain` showed the encoder."""
    unmatched_rows: Sequence[str] = field(default_factory=list)
    note: str = ""

    @property
    def unit(self) -> str:
        """What a case is."""
        return "slide" if self.cases[0].slide else "patient"

    @property
    def judged(self) -> list[int]:
        """The positions of the cases that count towards figures."""
        return [
            position
            for position, case in enumerate(self.cases)
            if case.name in self.labels and case.patient not in self.seen
        ]

    @property
    def targets(self) -> Targets:
        """Of the judged cases."""
        return self.task.encode([self.labels[self.cases[at].name] for at in self.judged])

    @property
    def outputs(self) -> dict[str, Floats]:
        """Each method's, for the judged cases."""
        return {
            name: np.array([score.output for score in result.scores])[self.judged]
            for name, result in self.results.items()
        }


def file_name(method: str) -> str:
    """A method's name as part of a file's. Windows allows no colon there."""
    return method.lower().replace(":", "-")
