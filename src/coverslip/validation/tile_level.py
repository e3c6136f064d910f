"""Figures over single tiles, each with its patient's label, as papers on tile networks give."""

from collections.abc import Sequence

import numpy as np

from coverslip.settings import Record
from coverslip.tasks.base import Targets
from coverslip.tasks.classification import Classification
from coverslip.units import Floats, Integers
from coverslip.validation.crossval import each_fold


class TileFigure(Record):
    """A patient's tiles are not independent, so there is no interval."""

    value: float
    folds: list[float]
    fold_deviation: float | None


class TileLevel(Record):
    """One method's figures over the tiles of held-out patients."""

    figures: dict[str, TileFigure]
    confusion: list[list[int]]


def measure_tiles(
    task: Classification, targets: Targets, tile_outputs: Sequence[Floats], fold_of: Integers | None
) -> TileLevel:
    """`tile_outputs` has an array for each patient."""
    sizes = [len(outputs) for outputs in tile_outputs]
    outputs, labels = task.scored(np.concatenate(tile_outputs)), np.repeat(targets, sizes)
    groups = [np.ones(len(sizes), bool)]
    groups += [] if fold_of is None else each_fold(fold_of)
    chosen = (np.repeat(group, sizes) for group in groups)
    pooled, *folds = (
        task.figures(labels[at], outputs[at], np.ones((1, at.sum()))) for at in chosen
    )
    folds = [
        of for of, held in zip(folds, groups[1:], strict=True) if task.can_measure(targets[held])
    ]
    figures = {}
    for key, (value,) in pooled.items():
        in_folds = [float(fold[key][0]) for fold in folds]
        deviation = float(np.std(in_folds, ddof=1)) if len(folds) > 1 else None
        figures[key] = TileFigure(value=value, folds=in_folds, fold_deviation=deviation)
    return TileLevel(figures=figures, confusion=task.confusion(labels, outputs).tolist())
