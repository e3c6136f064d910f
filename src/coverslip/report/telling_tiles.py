"""The tiles that speak most for each class, across the cohort."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from coverslip.explain.jpeg import as_jpeg
from coverslip.report.mapped_slide import MappedSlide
from coverslip.report.study import Study
from coverslip.tasks.classification import Classification
from coverslip.units import Floats
from coverslip.validation.score import Score

_TILES, _MOST_IN_ALL, _SIDE = 8, 160, 192


class TellingTile(NamedTuple):
    """A tile, and where it is from."""

    slide: str
    label: str
    jpeg: bytes


def telling_tiles(study: Study) -> dict[str, list[TellingTile]]:
    """Under each title, the first method's best tile of each of a few different patients."""
    candidates: dict[str, list[tuple[float, MappedSlide, int]]] = defaultdict(list)
    for slide in study.mapped_slides:
        if slide.source:
            score = study.results[study.first].scores[slide.position]
            for title, scores in _rankings(study, score).items():
                own = scores[slide.rows]
                candidates[title].append((own.max(), slide, int(own.argmax())))
    shown = {}
    for title in sorted(candidates):
        of_patients: dict[str, tuple[MappedSlide, int]] = {}
        for _, slide, tile in sorted(candidates[title], key=lambda candidate: -candidate[0]):
            of_patients.setdefault(study.cases[slide.position].patient, (slide, tile))
        best = list(of_patients.values())[: min(_TILES, _MOST_IN_ALL // len(candidates))]
        shown[title] = [
            TellingTile(slide.bag.name, _label(study, slide), as_jpeg(picture, quality=75))
            for slide, tile in best
            for picture in slide.pictures(np.array([tile]), _SIDE)
        ]
    return shown


def _rankings(study: Study, score: Score) -> dict[str, Floats]:
    task = study.task
    if study.methods[study.first].heatmap == "attention":
        called = (
            f" in {study.unit}s called {task.classes[score.call]}"
            if isinstance(task, Classification)
            else ""
        )
        return {f"Most attended{called}": score.tile_scores}
    if score.class_scores is not None:
        return {
            f"Most for {task.evidence_name(c)}": of for c, of in enumerate(score.class_scores.T)
        }
    subject = task.evidence_name(score.call)
    return {f"Most for {subject}": score.tile_scores, f"Most against {subject}": -score.tile_scores}


def _label(study: Study, slide: MappedSlide) -> str:
    label = study.labels.get(study.cases[slide.position].name)
    return label.value if label else ""
