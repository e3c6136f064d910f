"""The heatmaps that a study has, and their index for the viewer."""

from collections.abc import Mapping, Sequence

import numpy as np

from coverslip.explain.atlas import Atlas, AtlasSlide, Call, Layer
from coverslip.explain.colour_scale import ColourScale
from coverslip.report.answers import Answer
from coverslip.report.mapped_slide import MappedSlide
from coverslip.report.study import Study
from coverslip.units import Floats
from coverslip.validation.scoring import heatmap_of


class Layers:
    """A method has a layer for each class, or else just one. They share its colour scale."""

    def __init__(self, study: Study) -> None:
        self._study, task = study, study.task
        self.of_method: dict[str, list[Layer]] = {}
        for name, method in study.methods.items():
            shows, scores = heatmap_of(method, task), study.results[name].scores
            scale = ColourScale.of(shows, [score.tile_scores for score in scores])
            count = 1 if scores[0].class_scores is None else task.width
            subjects = [""] if shows == "attention" else map(task.evidence_name, range(count))
            self.of_method[name] = [Layer(method=name, scale=scale, subject=s) for s in subjects]

    def usual(self, method: str, position: int) -> Layer:
        """The one that a case's `tile_scores` are."""
        layers, call = self.of_method[method], self._study.results[method].scores[position].call
        return layers[self._study.task.shown_class(call) if len(layers) > 1 else 0]

    def scores(self, slide: MappedSlide) -> dict[str, Floats]:
        """Every layer's, by its column."""
        columns: dict[str, Floats] = {}
        for method, layers in self.of_method.items():
            score = self._study.results[method].scores[slide.position]
            table = score.tile_scores[:, None] if score.class_scores is None else score.class_scores
            columns |= {layer.column: table[slide.rows, at] for at, layer in enumerate(layers)}
        return columns

    def atlas(self, headline: str, answers: Mapping[str, Sequence[Answer]]) -> Atlas:
        """`answers` are each method's."""
        study = self._study
        positions = {case.name: position for position, case in enumerate(study.cases)}
        calls = {
            method: {
                answer.name: Call(
                    label=answer.label,
                    prediction=answer.call,
                    confidence=answer.strength if study.task.class_count else None,
                    wrong=answer.wrong,
                    subject=self.usual(method, positions[answer.name]).subject,
                )
                for answer in of_method
            }
            for method, of_method in answers.items()
        }
        return Atlas(
            headline=headline,
            note=study.note,
            unit=study.unit,
            layers=[layer for layers in self.of_method.values() for layer in layers],
            calls=calls,
            unfamiliar=sorted(study.unfamiliar),
            slides=[self._entry(slide) for slide in study.mapped_slides],
        )

    def _entry(self, slide: MappedSlide) -> AtlasSlide:
        bag, layout = slide.bag, slide.layout
        own = bag if bag.provenance else None
        return AtlasSlide(
            name=bag.name,
            case=self._study.cases[slide.position].name,
            file=slide.source.path.absolute() if slide.source else None,
            fingerprint=known.fingerprint if (known := slide.source or own) else None,
            **{key: getattr(layout, key) for key in ("width", "height", "side", "step", "mpp")},
            outlines={
                name: [np.round(line).tolist() for line in lines]
                for name, lines in slide.annotations.outlines().items()
            },
        )
