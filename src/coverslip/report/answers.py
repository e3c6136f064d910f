"""A method's answer for each case, in words, and which of them to show first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coverslip.report.study import Study
from coverslip.report.tables import PredictionRow
from coverslip.tasks.classification import Classification
from coverslip.tasks.regression import Regression


@dataclass(frozen=True)
class Answer:
    """One case. `strength` is the call's probability, or else the predicted number."""

    name: str
    row: PredictionRow
    label: str
    prediction: str
    wrong: bool
    strength: float

    @property
    def call(self) -> str:
        """The prediction without its probability."""
        return called if isinstance(called := self.row["prediction"], str) else self.prediction


def answers_of(study: Study, rows: Sequence[PredictionRow], method: str) -> list[Answer]:
    """Errors first, and then the surest or highest."""
    answers = []
    for case, row in zip(study.cases, (r for r in rows if r["method"] == method), strict=True):
        label, called = str(row["label"]), row["prediction"]
        if isinstance(called, str):
            strength = float(row[f"p_{called}"])
            wrong = bool(label) and label.casefold() != called.casefold()
            answers.append(
                Answer(case.name, row, label, f"{called} ({strength:.2f})", wrong, strength)
            )
            continue
        if label and "time" in row:
            label = f"{'event' if label == '1' else 'censored'} at {row['time']:g}"
        answers.append(Answer(case.name, row, label, f"{called:.4g}", wrong=False, strength=called))
    return sorted(answers, key=lambda answer: (not answer.wrong, -answer.strength))


def telling_groups(study: Study, answers: Sequence[Answer]) -> dict[str, list[Answer]]:
    """Under each title, cases from the most telling on."""
    task = study.task
    if isinstance(task, Classification):
        right = [answer for answer in answers if not answer.wrong]
        groups = {
            f"Most surely {name}": [a for a in right if a.row["prediction"] == name]
            for name in task.classes
        }
        return groups | {"Most confident errors": [answer for answer in answers if answer.wrong]}
    noun, half = "predictions" if isinstance(task, Regression) else "risks", (len(answers) + 1) // 2
    groups = {f"Highest {noun}": list(answers[:half]), f"Lowest {noun}": list(answers[half:])[::-1]}
    if isinstance(task, Regression):
        labelled = [answer for answer in answers if answer.label]
        errors = [abs(float(answer.label) - answer.strength) for answer in labelled]
        groups["Largest errors"] = [labelled[position] for position in np.argsort(errors)[::-1]]
    return groups
