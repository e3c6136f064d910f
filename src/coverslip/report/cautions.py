"""What a reader should distrust, apart from what the check of sites finds."""

from collections.abc import Iterator

import numpy as np

from coverslip.report.measurements import Measurements
from coverslip.report.study import Study
from coverslip.slides.outcomes import Status
from coverslip.validation.covariates import CLINICAL_ONLY
from coverslip.validation.familiarity import FAMILIAR_SHARE
from coverslip.wording import counted, listing, spoken

_SMALL_CLASS = 30
# In standard errors, before a shortfall is put down to more than chance.
_SURELY = 3


def cautions(study: Study, measured: Measurements) -> Iterator[str]:
    """The gravest first."""
    yield from _of_overlap(study)
    if study.unfamiliar:
        yield (
            f"{len(study.unfamiliar):,} of {counted(len(study.cases), study.unit)} have tissue, "
            "stain or scanning unlike the training cohort's, where about 1 in "
            f"{1 / (1 - FAMILIAR_SHARE):.0f} is usual. Distrust the predictions that are marked "
            "unfamiliar."
        )
    if measured.methods:
        yield from _of_calls(study, measured)
        yield from _of_the_cohort(study, measured)
    if lost := sum(o.status in {Status.FAILED, Status.NO_TISSUE} for o in study.outcomes):
        yield f"{counted(lost, 'slide')} could not be used. slides.csv gives the reasons."


def _of_overlap(study: Study) -> Iterator[str]:
    if study.seen:
        yield (
            f"The model was trained on slides of {counted(len(study.seen), 'patient')} here. Their "
            "predictions say nothing of its accuracy, and count towards no figure."
        )
    if study.same_id:
        yield (
            f"{counted(len(study.same_id), 'patient')} here had the same id in training, with "
            "other slides, and count towards no figure. If they are different people, add "
            "--ids-differ."
        )


def _of_calls(study: Study, measured: Measurements) -> Iterator[str]:
    for method, scores in study.scores.items():
        calls = {study.task.columns(score.output, score.call)["prediction"] for score in scores}
        if len(calls) == 1:
            yield f"{method} predicted {calls.pop()} for every {study.unit}."
    if not (reliability := measured.reliability.get(study.first)):
        return
    counts, wanted = study.task.tally(study.targets), study.coverage
    short = [
        f"{share:.0%} of {name}"
        for name, share in reliability.coverage.items()
        if share < wanted - _SURELY * np.sqrt(wanted * (1 - wanted) / counts[name])
    ]
    if short:
        yield (
            f"Prediction sets that should hold {wanted:.0%} of each class hold only "
            f"{listing(short)}. Distrust the thresholds and probabilities on these slides."
        )


def _of_the_cohort(study: Study, measured: Measurements) -> Iterator[str]:
    key = study.task.headline
    if (gain := measured.gain_over_clinical) and gain.low <= 0:
        yield (
            f"The slides are not shown to add to {spoken(study.covariates)}. Those alone give "
            f"{measured.methods[CLINICAL_ONLY][key].brief}, and the slides change that by "
            f"{gain.brief}."
        )
    overall = measured.methods[study.first][key]
    for column, groups in measured.subgroups.items():
        for name, group in groups.items():
            if group.figures and group.figures[key].high < overall.low:
                yield f"It does worse where {column} is {name}: {group.figures[key].brief}."
    if shortage := study.task.shortage(study.targets, _SMALL_CLASS):
        yield f"{shortage}, so every figure is rough."
    if study.design and not measured.sites:
        yield (
            "No two sites are named, so nothing here shows that the model would work at another "
            "hospital. Add a 'hospital' column, or test it on slides from elsewhere."
        )
    elif study.design:
        yield "All patients come from one collection. Test the model on another before using it."
