"""A method's figures within groups of patients, such as each sex or stage."""

from collections.abc import Sequence

import numpy as np

from coverslip.cohort.numbers import number
from coverslip.cohort.values import MOST_NUMBERED_CLASSES
from coverslip.settings import Record
from coverslip.tasks.base import Scored
from coverslip.validation.intervals import Figure, Yardstick

_NOT_STATED = "not stated"


class Subgroup(Record):
    """It has no figures if its labels are all alike."""

    cases: int
    labels: dict[str, int | float]
    figures: dict[str, Figure]


def measure_subgroups(
    cells: Sequence[str], yardstick: Yardstick, scored: Scored
) -> dict[str, Subgroup]:
    """By the value of one column. A number with many values is cut at its median."""
    task, names, subgroups = yardstick.task, np.array(_group_names(cells), object), {}
    for name in sorted(set(names), key=lambda n: (n == _NOT_STATED, number(n) or 0, n.casefold())):
        own = names == name
        targets, figures = yardstick.targets[own], {}
        if task.can_measure(targets):
            figures = yardstick.only(own).measure({name: scored[own]}).methods[name]
        subgroups[name] = Subgroup(cases=len(targets), labels=task.tally(targets), figures=figures)
    return subgroups


def _group_names(cells: Sequence[str]) -> list[str]:
    values = {cell: value for cell in cells if (value := number(cell)) is not None}
    names = {"": _NOT_STATED}
    if len(values) > MOST_NUMBERED_CLASSES:
        middle = np.quantile([values[c] for c in cells if c in values], 0.5, method="lower")
        names |= {
            cell: f"{middle:g} or less" if value <= middle else f"over {middle:g}"
            for cell, value in values.items()
        }
    return [names.get(cell, cell) for cell in cells]
