"""The plain answer that a report opens with. It names no patient and no slide."""

from collections.abc import Iterator
from typing import Literal

from coverslip.report.cautions import cautions
from coverslip.report.measurements import Measurements
from coverslip.report.names import FIGURES
from coverslip.report.site_findings import SiteFinding
from coverslip.report.study import Study
from coverslip.settings import Record
from coverslip.tasks.classification import Classification
from coverslip.validation.covariates import CLINICAL_ONLY
from coverslip.validation.intervals import Figure
from coverslip.wording import counted, spoken

# The interval's low end decides the wording, so a small cohort cannot earn a strong word by luck.
# Both are shares of the way from chance to perfect: for an AUC, 0.8 and 0.7.
_WELL_FROM, _WEAKLY_BELOW = 0.6, 0.4


class Verdict(Record):
    """Whether the slides predict the label, how sure that is, and what to distrust."""

    finding: Literal["signal", "confounded", "inconclusive", "not measured"]
    headline: str
    detail: str
    in_practice: list[str] = []
    cautions: list[str]


def judge(study: Study, measured: Measurements) -> Verdict:
    """Judge the first method: picking the best of several afterwards would flatter it."""
    task, doubts = study.task, list(cautions(study, measured))
    if not measured.methods:
        reason = "There are no labels to compare them with"
        if study.labels:
            reason = "Too few of them are both new and labelled"
        return Verdict(
            finding="not measured",
            headline=f"Predictions of {task.target} for {counted(len(study.cases), study.unit)}.",
            detail=f"{reason}, so this report cannot say how accurate they are.",
            cautions=doubts,
        )

    figure = measured.methods[study.first][task.headline]
    site = SiteFinding(study, figure, measured.sites) if measured.sites else None
    doubts = [*(site.cautions() if site else ()), *doubts]
    detail = (
        f"On {counted(len(study.judged), study.unit)} that it had not seen, {study.first} reached "
        f"{FIGURES[task.headline].in_a_sentence} of {figure}, where {task.chance:g} is chance and "
        "1 is perfect."
    )
    if site and site.could_explain:
        headline = f"Site could explain this result. The slides may not predict {task.target}."
        return Verdict(finding="confounded", headline=headline, detail=detail, cautions=doubts)
    if figure.low > task.chance:
        within = site.check.within_sites if site and site.explains_part else None
        return Verdict(
            finding="signal",
            headline=f"The slides predict {task.target}{_strength(within or figure, task.chance)}.",
            detail=detail,
            in_practice=[*_in_practice(study, measured), *(site.assurances() if site else ())],
            cautions=doubts,
        )
    if figure.high < task.chance:
        detail += " That is below chance: check that no labels are swapped."
    else:
        detail += (
            " The interval includes chance: there is no signal, or too few patients to see it."
        )
    headline = f"Inconclusive: this does not show that the slides predict {task.target}."
    return Verdict(finding="inconclusive", headline=headline, detail=detail, cautions=doubts)


def _strength(figure: Figure, chance: float) -> str:
    low, value = ((point - chance) / (1 - chance) for point in (figure.low, figure.value))
    if low >= _WELL_FROM:
        return " well"
    return ", but weakly" if value < _WEAKLY_BELOW else " better than chance"


def _in_practice(study: Study, measured: Measurements) -> Iterator[str]:
    task, figures = study.task, measured.methods[study.first]
    if isinstance(task, Classification) and task.positive:
        recall, alarms = figures["recall"].value, 1 - figures["specificity"].value
        yield (
            f"It finds {recall:.0%} of the {study.unit}s labelled {task.positive}, and wrongly "
            f"calls {alarms:.0%} of the others so."
        )
    elif task.class_count:
        yield f"It gives the right label for {figures['accuracy'].value:.0%} of {study.unit}s."
    if sets := measured.reliability.get(study.first):
        if sets.accuracy_when_answered is None:
            yield f"Its {study.coverage:.0%} prediction sets never narrow to one label."
        else:
            yield (
                f"It can settle on one label for {sets.answered:.0%} of {study.unit}s, and is "
                f"right for {sets.accuracy_when_answered:.0%} of those."
            )
    if (gain := measured.gain_over_clinical) and gain.low > 0:
        alone = measured.methods[CLINICAL_ONLY][task.headline]
        yield (
            f"The slides add {gain.brief} to the {alone.value:.2f} that comes from "
            f"{spoken(study.covariates)} alone."
        )
