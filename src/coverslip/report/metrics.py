"""metrics.json: every figure in the report."""

from collections.abc import Iterator

import numpy as np

from coverslip.features.case import patient_numbers
from coverslip.report.study import Study
from coverslip.report.verdict import Verdict, judge
from coverslip.tasks.classification import Classification
from coverslip.tasks.inference import AnyTask
from coverslip.tasks.survival import Survival
from coverslip.validation.intervals import Figures, measure
from coverslip.validation.risk_groups import RiskGroups, split_by_risk
from coverslip.validation.tile_level import TileLevel, measure_tiles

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
    labels: dict[str, int | float]
    """Of the cases behind the figures: each class's count, a number's range, or the events."""
    confusion: dict[str, list[list[int]]] = {}
    """For each method, a row for each label and a column for each prediction."""
    tile_level: dict[str, TileLevel] = {}
    """For networks that are trained on tiles, in tasks with classes."""
    risk_groups: dict[str, RiskGroups] = {}


def summarise(study: Study) -> Metrics:
    """Measure a study."""
    task, targets = study.task, study.targets
    figures, details = Figures(methods={}, differences={}), {}
    if not task.shortage(targets, _FEWEST_TO_MEASURE):
        patients = patient_numbers([study.cases[position] for position in study.judged])
        figures = measure(task, targets, study.outputs, study.fold_of, _BOOTSTRAP_SEED, patients)
        details = _details(study)
    return Metrics(
        methods=figures.methods,
        differences=figures.differences,
        task=task,
        verdict=judge(study, figures),
        patients=len({case.patient for case in study.cases}),
        slides=sum(len(case.bags) for case in study.cases),
        tiles=sum(case.tiles for case in study.cases),
        folds=None if study.fold_of is None else len(np.unique(study.fold_of)),
        labels=task.tally(targets) if len(targets) else {},
    ).model_copy(update=details)


def _details(study: Study) -> dict[str, object]:
    task, targets, outputs = study.task, study.targets, study.outputs
    if isinstance(task, Survival):
        return {
            "risk_groups": {name: split_by_risk(targets, of[:, 0]) for name, of in outputs.items()}
        }
    if isinstance(task, Classification):
        confusion = {name: task.confusion(targets, of).tolist() for name, of in outputs.items()}
        return {"confusion": confusion, "tile_level": dict(_tile_level(study, task))}
    return {}


def _tile_level(study: Study, task: Classification) -> Iterator[tuple[str, TileLevel]]:
    for name, result in study.results.items():
        judged = (result.scores[position].tile_outputs for position in study.judged)
        if outputs := [of_tiles for of_tiles in judged if of_tiles is not None]:
            yield name, measure_tiles(task, study.targets, outputs, study.fold_of)
