"""The plain answer that a report opens with."""

from collections.abc import Iterator
from typing import Literal

from coverslip.errors import counted, listing
from coverslip.report.names import FIGURES
from coverslip.report.study import Study
from coverslip.settings import Record
from coverslip.slides.source import Status
from coverslip.validation.intervals import Figure, Figures

# The interval's low end decides the wording, so a small cohort cannot earn a strong word by luck.
# Both are shares of the way from chance to perfect: for an AUC, 0.8 and 0.7.
_WELL_FROM, _WEAKLY_BELOW = 0.6, 0.4
_SMALL_CLASS = 30


class Verdict(Record):
    """Whether the slides predict the label, how sure that is, and what to distrust."""

    finding: Literal["signal", "inconclusive", "not measured"]
    headline: str
    detail: str
    cautions: list[str]


def judge(study: Study, figures: Figures) -> Verdict:
    """Judge the first method: picking the best of several afterwards would flatter it."""
    task, cautions = study.task, list(_cautions(study, figures))
    if not figures.methods:
        reason = "There are no labels to compare them with"
        if study.labels:
            reason = "Too few of them are both new and labelled"
        return Verdict(
            finding="not measured",
            headline=f"Predictions of {task.target} for {counted(len(study.cases), study.unit)}.",
            detail=f"{reason}, so this report cannot say how accurate they are.",
            cautions=cautions,
        )

    method = next(iter(figures.methods))
    figure = figures.methods[method][task.headline]
    detail = (
        f"On {counted(len(study.judged), study.unit)} that it had not seen, {method} reached "
        f"{FIGURES[task.headline].in_a_sentence} of {figure}, where {task.chance:g} is chance and "
        "1 is perfect."
    )
    if figure.low > task.chance:
        headline = f"The slides predict {task.target}{_strength(figure, task.chance)}."
        return Verdict(finding="signal", headline=headline, detail=detail, cautions=cautions)
    if figure.high < task.chance:
        detail += " That is below chance: check that no labels are swapped."
    else:
        detail += (
            " The interval includes chance: there is no signal, or too few patients to see it."
        )
    headline = f"Inconclusive: this does not show that the slides predict {task.target}."
    return Verdict(finding="inconclusive", headline=headline, detail=detail, cautions=cautions)


def _strength(figure: Figure, chance: float) -> str:
    low, value = ((point - chance) / (1 - chance) for point in (figure.low, figure.value))
    if low >= _WELL_FROM:
        return " well"
    return ", but weakly" if value < _WEAKLY_BELOW else " better than chance"


def _cautions(study: Study, figures: Figures) -> Iterator[str]:
    lost = [o for o in study.outcomes if o.status in {Status.FAILED, Status.NO_TISSUE}]
    if lost:
        names = listing((outcome.slide for outcome in lost), 3)
        yield f"{counted(len(lost), 'slide')} could not be used: {names}."
    if study.seen:
        yield (
            f"The model was trained on slides of {counted(len(study.seen), 'patient')} here. Their "
            "predictions say nothing of its accuracy, and count towards no figure."
        )
    if not figures.methods:
        return
    judged = [study.cases[position] for position in study.judged]
    if known := sum(any(bag.fingerprint in study.pretrained_on for bag in c.bags) for c in judged):
        yield (
            f"The encoder was pretrained, without labels, on slides of {counted(known, 'patient')} "
            "scored here. That can flatter the figures: pretrain on other patients to be sure."
        )
    if shortage := study.task.shortage(study.targets, _SMALL_CLASS):
        yield f"{shortage}, so every figure is rough."
    for method, outputs in study.outputs.items():
        if len(calls := {study.task.columns(output)["prediction"] for output in outputs}) == 1:
            yield f"{method} predicted {calls.pop()} for every {study.unit}."
    if study.fold_of is not None:
        yield (
            "All patients come from one cohort. A model can learn a hospital's stain or scanner "
            "in place of the disease, so test it on slides from elsewhere before relying on it."
        )
