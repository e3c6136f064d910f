"""How well heatmaps agree with what was annotated."""

from collections import defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score

from coverslip.report.study import Study
from coverslip.settings import Record


class Agreement(Record):
    """How often a tile in the class outscores one of the same slide outside it."""

    auc: float
    """The mean over slides that have tiles of both kinds."""
    slides: int


def measure_agreement(study: Study) -> dict[str, dict[str, Agreement]]:
    """By annotated class, and then by method."""
    aucs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    spellings: dict[str, str] = {}
    for slide in study.mapped_slides:
        for name in slide.annotations.regions:
            inside = slide.annotations.holds([name], slide.layout.grid)
            for method in study.methods if inside.any() and not inside.all() else ():
                scores = study.results[method].scores[slide.position].tile_scores[slide.rows]
                of_class = aucs[spellings.setdefault(name.casefold(), name)]
                of_class[method].append(roc_auc_score(inside, scores))
    return {
        name: {method: Agreement(auc=np.mean(of), slides=len(of)) for method, of in methods.items()}
        for name, methods in sorted(aucs.items())
    }
