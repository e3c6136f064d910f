"""Who is held out together: patients dealt at random, whole sites, or the user's own folds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from coverslip.cohort.facts import Facts
from coverslip.cohort.numbers import number
from coverslip.errors import InputError
from coverslip.features.case import numbered
from coverslip.tasks.base import Task
from coverslip.tasks.folds import deal, deal_groups
from coverslip.units import Integers
from coverslip.validation.sufficiency import untrainable
from coverslip.wording import counted, listing
from coverslip.workflows.roster import Roster
from coverslip.workflows.run_settings import MOST_FOLDS, RunSettings


@dataclass(frozen=True)
class Folds:
    """Each case's fold, in the order of the cases."""

    of_case: Integers
    names: list[str]


def assign_folds(roster: Roster, run: RunSettings, task: Task) -> Folds:
    """Refuse folds that leave too little to learn from."""
    cases, labels = roster.slides_by_case(), roster.labels()
    owners = [roster.patient(slides[0]) for slides in cases.values()]
    targets = task.encode([labels[case] for case in cases])
    patients, facts = numbered(owners), roster.facts(by_patient=True)
    if run.table.fold_column:
        names = _fold_names(facts, run.table.fold_column)
        fold_of = np.array([names.index(facts[owner].fold) for owner in owners])
    else:
        if run.split == "site":
            _require_sites(facts)
            sites, site_of = np.unique([facts[o].site for o in owners], return_inverse=True)
            count = min(run.folds, len(sites))
            fold_of = deal_groups(task.strata(targets), site_of, count, run.seed)
        else:
            fold_of = deal(task.strata(targets), run.folds, run.seed, patients)
        names = [str(fold + 1) for fold in range(fold_of.max() + 1)]
    if fault := untrainable(task, targets, patients, fold_of):
        fold, shortage = fault
        held, way_out = f"fold {names[fold]}", "Add patients, or spread each label over the folds."
        if run.split == "site":
            held = listing(
                sorted({facts[owners[at]].site for at in np.flatnonzero(fold_of == fold)})
            )
            way_out = "The label goes with the site, so these sites cannot be held out."
        raise InputError(f"{shortage} outside {held}, too few to learn from. {way_out}")
    return Folds(fold_of, names)


def _fold_names(facts: Mapping[str, Facts], column: str) -> list[str]:
    if lacking := [patient for patient, of in facts.items() if not of.fold]:
        raise InputError(
            f"The column '{column}' is empty for {counted(len(lacking), 'patient')} "
            f"({listing(lacking, 3)}). Fill it, or choose rows with --where."
        )
    names = sorted({of.fold for of in facts.values()}, key=lambda n: (number(n) or 0, len(n), n))
    if training := [name for name in names if name.casefold() in {"train", "training"}]:
        raise InputError(
            f"The column '{column}' is one split, and each fold would be held out in turn. Train "
            f"with --where {column}={training[0]}, then give the other rows to `predict --labels`."
        )
    if not 2 <= len(names) <= MOST_FOLDS:
        raise InputError(
            f"The column '{column}' has {counted(len(names), 'value')} ({listing(names, 3)}), and "
            f"--fold-column needs from 2 to {MOST_FOLDS}."
        )
    return names


def _require_sites(facts: Mapping[str, Facts]) -> None:
    if len({of.site for of in facts.values()} - {""}) < 2:
        raise InputError(
            "--split site needs patients from at least two sites. Name their column with "
            "--site-column."
        )
    if odd := [patient for patient, of in facts.items() if len(of.sites) != 1]:
        raise InputError(
            f"--split site needs exactly one site for each patient, which {listing(odd, 3)} "
            "lack. Correct the table, or choose rows with --where."
        )
