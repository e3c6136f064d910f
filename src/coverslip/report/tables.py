"""predictions.csv."""

from itertools import compress

from coverslip.features.case import Case
from coverslip.report.study import Study
from coverslip.tasks.base import Task
from coverslip.tasks.classification import Classification
from coverslip.validation.score import Score

PredictionRow = dict[str, str | float]


def prediction_rows(study: Study) -> list[PredictionRow]:
    """A row for each method and case."""
    design = study.design
    return [
        {
            "patient": case.patient,
            **({"slide": case.slide} if case.slide else {}),
            "method": method,
            "fold": design.fold_names[design.fold_of[position]] if design else "",
            **study.task.cells(study.labels.get(case.name)),
            **study.task.columns(score.output, score.call),
            **_plausible(study.task, score),
            **({} if design else _warnings(study, case)),
        }
        for method, result in study.results.items()
        for position, (case, score) in enumerate(zip(study.cases, result.scores, strict=True))
    ]


def _plausible(task: Task, score: Score) -> PredictionRow:
    if score.plausible is None:
        return {}
    if isinstance(task, Classification):
        return {"prediction_set": "|".join(compress(task.classes, score.plausible))}
    return dict(zip(("prediction_low", "prediction_high"), score.plausible.tolist(), strict=True))


def _warnings(study: Study, case: Case) -> PredictionRow:
    otherwise = "same id" if case.patient in study.same_id else "no"
    return {
        "unfamiliar": "yes" if case.name in study.unfamiliar else "no",
        "seen_in_training": "yes" if case.patient in study.seen else otherwise,
    }
