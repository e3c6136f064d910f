"""metrics.json: every figure in the report."""

import numpy as np

from coverslip.report.study import Study
from coverslip.report.verdict import Verdict, judge
from coverslip.tasks.inference import AnyTask
from coverslip.validation.intervals import Figures, measure

_FEWEST_TO_MEASURE = 2
_BOOTSTRAP_SEED = 0


class Metrics(Figures):
    """Without enough labelled patients there are no figures, and the verdict says so."""

    task: AnyTask
    verdict: Verdict
    patients: int
    slides: int
    tiles: int
    folds: int | None
    class_counts: dict[str, int]
    """Of the patients behind the figures."""
    confusion: dict[str, list[list[int]]]
    """For each method, a row for each label and a column for each prediction."""


def summarise(study: Study) -> Metrics:
    """Measure a study."""
    task, targets = study.task, study.targets
    figures = Figures(methods={}, differences={})
    if not task.shortage(targets, _FEWEST_TO_MEASURE):
        figures = measure(task, targets, study.outputs, study.fold_of, _BOOTSTRAP_SEED)
    return Metrics(
        methods=figures.methods,
        differences=figures.differences,
        task=task,
        verdict=judge(study, figures),
        patients=len(study.cases),
        slides=sum(len(case.bags) for case in study.cases),
        tiles=sum(case.tiles for case in study.cases),
        folds=None if study.fold_of is None else len(np.unique(study.fold_of)),
        class_counts=dict(zip(task.classes, task.counts(targets).tolist(), strict=True)),
        confusion={
            name: task.confusion(targets, outputs).tolist()
            for name, outputs in study.outputs.items()
            if figures.methods
        },
    )
