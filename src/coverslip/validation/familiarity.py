"""Knowing when a slide is unlike those that a model learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from coverslip.features.case import Case, patient_numbers
from coverslip.methods.base import State
from coverslip.methods.scaling import Scaling
from coverslip.tasks.folds import deal
from coverslip.units import Floats
from coverslip.validation.calibration import conformal_floor
from coverslip.validation.crossval import each_fold

FAMILIAR_SHARE = 0.95
_AXES, _FOLDS = 16, 10
_COLOUR_TILES = 32
_FEWEST_FEATURES, _CLEAR_PATTERN, _LEAST_LIKENESS = 64, 0.5, 0.2


@dataclass(frozen=True)
class Familiarity:
    """A Mahalanobis distance from the training slides. It keeps none of them, only their spread."""

    scaling: Scaling
    axes: Floats
    """(axes, width): the directions in which slides differ most."""
    variances: Floats
    """Along each axis, and last along any other direction."""
    limit: float = np.inf

    @classmethod
    def fit(cls, cases: Sequence[Case]) -> Self:
        """The limit is the distance that 1 in 20 held-out training cases passes."""
        rows, distances = [_summaries(case) for case in cases], np.empty(len(cases))
        fold_of = deal(np.zeros(len(cases), np.int64), _FOLDS, 0, patient_numbers(cases))
        for held in each_fold(fold_of):
            of_rest = cls._of(np.concatenate([rows[at] for at in np.flatnonzero(~held)]))
            distances[held] = [of_rest._distance(rows[at]) for at in np.flatnonzero(held)]
        limit = -conformal_floor(-distances, FAMILIAR_SHARE, -distances.max())
        return replace(cls._of(np.concatenate(rows)), limit=limit)

    @classmethod
    def _of(cls, rows: Floats) -> Self:
        scaling, width = Scaling.of_rows(rows), rows.shape[1]
        scaled, count = scaling(rows), max(1, min(_AXES, len(rows) // 4, width // 2))
        _, singular, axes = randomized_svd(scaled, count, random_state=0)
        rest = ((scaled**2).sum() - (singular**2).sum()) / max(1, width - count)
        return cls(scaling, axes, np.r_[singular**2 + rest, rest] / len(rows) + 1e-6)

    def is_unfamiliar(self, case: Case) -> bool:
        """Whether any of the case's slides is past the limit."""
        return self._distance(_summaries(case)) > self.limit

    def is_of_another_encoder(self, means: Sequence[Floats]) -> bool:
        """Which features run high is a mark of the encoder, that no tissue or stain erases."""
        usual, new = (
            row - row.mean() for row in (self.scaling.mean, normalize(means).mean(axis=0))
        )
        if len(usual) < _FEWEST_FEATURES or np.linalg.norm(usual) < _CLEAR_PATTERN:
            return False
        return bool(usual @ new < _LEAST_LIKENESS * np.linalg.norm(usual) * np.linalg.norm(new))

    def _distance(self, rows: Floats) -> float:
        scaled = self.scaling(rows)
        along = (scaled @ self.axes.T) ** 2
        squares = np.column_stack([along, (scaled**2).sum(axis=1) - along.sum(axis=1)])
        return float((squares / self.variances).sum(axis=1).max())

    def state(self) -> State:
        """As arrays."""
        own = {"axes": self.axes, "variances": self.variances, "limit": np.array(self.limit)}
        return vars(self.scaling) | own

    @classmethod
    def restore(cls, state: State) -> Self:
        """Undo `state`."""
        scaling = Scaling(state["mean"], state["deviation"])
        return cls(scaling, state["axes"], state["variances"], state["limit"].item())


def _summaries(case: Case) -> Floats:
    """A row for each slide: its mean features or, with none, its colours and their grain."""
    if case.bags[0].mean.size:
        # Their length varies much within a cohort, and says little of where a slide is from.
        return np.asarray(normalize([bag.mean for bag in case.bags]))
    assert case.cache
    rows = []
    for slide in case.tiled_slides():
        tiles = len(slide.grid.coords)
        some = slide.grid.only(np.arange(0, tiles, max(1, tiles // _COLOUR_TILES)))
        pixels = np.stack(list(case.cache.read(slide.source, some))).astype(np.float32)
        grain = np.abs(np.diff(pixels, axis=1)).mean(axis=(0, 1, 2))
        levels = np.quantile(pixels[:, ::4, ::4].reshape(-1, 3), [0.05, 0.25, 0.5], axis=0)
        rows.append(np.r_[levels.ravel(), grain])
    return np.array(rows, np.float64)
