"""All that is measured of a study."""

from collections.abc import Iterator

from coverslip.methods.base import Training
from coverslip.report.study import Study
from coverslip.tasks.classification import Classification
from coverslip.tasks.survival import Survival
from coverslip.validation.covariates import BOTH, CLINICAL_ONLY
from coverslip.validation.intervals import Figure, Figures
from coverslip.validation.reliability import Reliability, interval_coverage, measure_reliability
from coverslip.validation.risk_groups import RiskGroups, split_by_risk
from coverslip.validation.sites import SiteCheck, check_sites
from coverslip.validation.subgroups import Subgroup, measure_subgroups
from coverslip.validation.tile_level import TileLevel, measure_tiles

_FEWEST_TO_MEASURE = 2


class Measurements(Figures):
    """Without enough labelled patients, all of it is empty."""

    confusion: dict[str, list[list[int]]] = {}
    """For each method, a row for each label and a column for each prediction."""
    reliability: dict[str, Reliability] = {}
    interval_coverage: dict[str, float] = {}
    """Of a regression's prediction intervals."""
    tile_level: dict[str, TileLevel] = {}
    """For networks that are trained on tiles, in tasks with classes."""
    risk_groups: dict[str, RiskGroups] = {}
    sites: SiteCheck | None = None
    subgroups: dict[str, dict[str, Subgroup]] = {}
    """The first method's figures, by column and value."""
    gain_over_clinical: Figure | None = None
    """The headline figure with slides and covariates, minus that with covariates alone."""


def measure(study: Study) -> Measurements:
    """Measure each method, and check the first."""
    if study.task.shortage(study.targets, _FEWEST_TO_MEASURE):
        return Measurements(methods={}, differences={})
    figures = study.yardstick.measure(study.scored)
    details = _of_the_task(study) | dict(_checks(study))
    return Measurements(**dict(figures)).model_copy(update=details)


def _of_the_task(study: Study) -> dict[str, object]:
    task, targets, scores, scored = study.task, study.targets, study.scores, study.scored
    if isinstance(task, Survival):
        risks = {name: of.outputs[:, 0] for name, of in scored.items()}
        return {"risk_groups": {name: split_by_risk(targets, of) for name, of in risks.items()}}
    if not isinstance(task, Classification):
        return {
            "interval_coverage": {n: interval_coverage(targets, of) for n, of in scores.items()}
        }
    of_tiles = {
        name: [score.tile_outputs for score in of if score.tile_outputs is not None]
        for name, of in scores.items()
    }
    return {
        "confusion": {name: task.confusion(targets, of).tolist() for name, of in scored.items()},
        "reliability": {n: measure_reliability(task, targets, of) for n, of in scores.items()},
        "tile_level": {
            name: measure_tiles(task, targets, outputs, study.fold_of)
            for name, outputs in of_tiles.items()
            if outputs
        },
    }


def _checks(study: Study) -> Iterator[tuple[str, object]]:
    yardstick, scored = study.yardstick, study.scored[study.first]
    facts = [study.facts[case.name] for case in study.judged]
    cohort = Training(
        study.judged, study.targets, study.task, study.design.seed if study.design else 0
    )
    yield "sites", check_sites(cohort, [of.site for of in facts], yardstick, scored)
    cells = {name: [of.subgroups[name] for of in facts] for name in facts[0].subgroups}
    yield (
        "subgroups",
        {name: measure_subgroups(of, yardstick, scored) for name, of in cells.items()},
    )
    if BOTH in study.results:
        pair = yardstick.measure({name: study.scored[name] for name in (CLINICAL_ONLY, BOTH)})
        yield "gain_over_clinical", pair.differences[BOTH][study.task.headline]
