"""Whether a cohort has enough patients for its folds."""

import numpy as np

from coverslip.errors import InputError
from coverslip.tasks.base import Targets, Task
from coverslip.units import Integers

# Of each class: one to learn from and one to stop by. Twice that is safe in any dealt fold.
_FEWEST_TO_LEARN_FROM, _FEWEST_OF_A_CLASS = 2, 4


def require_enough_patients(task: Task, targets: Targets, folds: int) -> None:
    """Refuse a cohort that cannot be dealt into this many folds."""
    fewest = max(folds, _FEWEST_OF_A_CLASS)
    if shortage := task.shortage(targets, fewest):
        fewer = "" if task.shortage(targets, _FEWEST_OF_A_CLASS) else "use fewer --folds, "
        raise InputError(
            f"{shortage}, and {folds} folds need at least {fewest}. Add patients, {fewer}or use "
            "--merge or --leave-out."
        )


def untrainable(
    task: Task, targets: Targets, patients: Integers, fold_of: Integers
) -> tuple[int, str] | None:
    """The first fold without which too few patients are left to learn from, and what is short."""
    for fold in np.unique(fold_of):
        rest = np.flatnonzero(fold_of != fold)
        # One case for each label that a patient has.
        pairs = np.column_stack([patients[rest], targets[rest]])
        distinct = rest[np.unique(pairs, axis=0, return_index=True)[1]]
        if shortage := task.shortage(targets[distinct], _FEWEST_TO_LEARN_FROM):
            return int(fold), shortage
        if len(np.unique(patients[rest])) < _FEWEST_TO_LEARN_FROM:
            return int(fold), "There is only 1 patient"
    return None
