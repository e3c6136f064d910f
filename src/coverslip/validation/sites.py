"""Whether a result could come from recognising the hospital, and not the disease."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from coverslip.features.case import patient_numbers
from coverslip.methods.base import Training
from coverslip.methods.ridge import fit_ridge
from coverslip.methods.scaling import Scaling
from coverslip.settings import Record
from coverslip.tasks.base import Scored
from coverslip.tasks.classification import Classification
from coverslip.tasks.folds import deal_groups
from coverslip.units import Floats, Integers
from coverslip.validation.calibration import USUAL_COVERAGE, Calibration
from coverslip.validation.crossval import each_fold, in_cohort_order, training_for
from coverslip.validation.intervals import Figure, Yardstick
from coverslip.validation.score import together
from coverslip.validation.sufficiency import untrainable

_FOLDS = 5
_MOST_SITES_TOLD_APART = 30


class SiteCheck(Record):
    """Figures are the task's headline one. Each is None where the cohort cannot give it."""

    cases: dict[str, int]
    """Of each site."""
    site_alone: Figure | None
    within_sites: Figure | None
    """The first method's, comparing only cases of one site."""
    linear: Figure | None
    linear_with_sites_held_out: Figure | None
    features_predict_site: Figure | None
    """An AUC, averaged over the largest sites."""


def check_sites(
    cohort: Training, sites: Sequence[str], yardstick: Yardstick, scored: Scored
) -> SiteCheck | None:
    """For the cases whose site is known, if they are from more than one."""
    sizes = dict(Counter(site for site in sorted(sites) if site).most_common())
    if len(sizes) < 2:
        return None
    known, numbers = np.array(sites) != "", {site: at for at, site in enumerate(sizes)}
    cohort, site_of = cohort.only(known), np.array([numbers[site] for site in sites if site])
    by_patient, means = cohort.folds(_FOLDS), np.array([case.mean for case in cohort.cases])
    groups = [own for own in each_fold(site_of) if cohort.task.can_measure(cohort.targets[own])]

    # A patient with slides from two sites must still stay in one fold.
    patients = patient_numbers(cohort.cases)
    home = site_of[np.unique(patients, return_index=True)[1]][patients]
    home = np.unique(home, return_inverse=True)[1]
    folds = min(_FOLDS, int(home.max()) + 1)
    by_site = deal_groups(cohort.task.strata(cohort.targets), home, folds, cohort.seed)
    return SiteCheck(
        cases=sizes,
        site_alone=_headline(np.eye(len(sizes))[site_of], Scaling.centring, cohort, by_patient),
        within_sites=yardstick.only(known).within(groups, scored[known]) if groups else None,
        linear=_headline(means, Scaling.of_rows, cohort, by_patient),
        linear_with_sites_held_out=_headline(means, Scaling.of_rows, cohort, by_site),
        features_predict_site=_told_apart(means, cohort, site_of),
    )


def _told_apart(means: Floats, cohort: Training, site_of: Integers) -> Figure | None:
    """Sites are numbered from the largest."""
    count = min(_MOST_SITES_TOLD_APART, int((np.bincount(site_of) >= _FOLDS).sum()))
    if count < 2:
        return None
    task = Classification(target="site", kind="multiclass", classes=tuple(map(str, range(count))))
    of_large = replace(cohort, targets=site_of, task=task).only(site_of < count)
    return _headline(means[site_of < count], Scaling.of_rows, of_large, of_large.folds(_FOLDS))


def _headline(
    rows: Floats, scale: Callable[[Floats], Scaling], cohort: Training, fold_of: Integers
) -> Figure | None:
    """Cross-validate ridge regression on a row for each case."""
    patients = patient_numbers(cohort.cases)
    if not rows.size or untrainable(cohort.task, cohort.targets, patients, fold_of):
        return None
    of_folds = []
    for held in each_fold(fold_of):
        training = training_for(cohort, held)
        ridge = fit_ridge(rows[~held], scale(rows[~held]), training, balanced=True)
        calibration = Calibration.fit(training, ridge.inner_logits, USUAL_COVERAGE, balanced=True)
        logits = rows[held] @ ridge.weights + ridge.offset
        of_folds.append([calibration.score(training.task, of_case) for of_case in logits])
    scored = together(in_cohort_order(of_folds, fold_of))
    return Yardstick.of(cohort.task, cohort.targets, fold_of, patients).headline(scored)
