"""metrics.json: every figure in the report."""

from collections.abc import Iterator

import numpy as np

from coverslip.report.study import Study
from coverslip.report.verdict import Verdict, judge
from coverslip.tasks.inference import AnyTask
from coverslip.validation.intervals import Figures, measure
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
    class_counts: dict[str, int]
    """Of the patients behind the figures."""
    confusion: dict[str, list[list[int]]]
    """For each method, a row for each label and a column for each prediction."""
    tile_level: dict[str, TileLevel]
    """For networks that are trained on tiles."""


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
        tile_level=dict(_tile_level(study)) if figures.methods else {},
        confusion={
            name: task.confusion(targets, outputs).tolist()
            for name, outputs in study.outputs.items()
            if figures.methods
        },
    )


def _tile_level(study: Study) -> Iterator[tuple[str, TileLevel]]:
    for name, result in study.results.items():
        judged = (result.scores[position].tile_outputs for position in study.judged)
        if outputs := [of_tiles for of_tiles in judged if of_tiles is not None]:
            yield name, measure_tiles(study.task, study.targets, outputs, study.fold_of)
