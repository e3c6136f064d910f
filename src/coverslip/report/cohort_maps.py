"""The maps of a study's patients and tiles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from coverslip.features.case import Case
from coverslip.report.canvas import Plot
from coverslip.report.feature_map import EXAMPLE_SIDE, FeatureMap
from coverslip.report.study import Study
from coverslip.tasks.regression import Regression
from coverslip.units import Integers, Pixels

_FEWEST_CASES, _MOST_CASES = 10, 1000
_TILES, _SLIDES_SAMPLED = 600, 200


@dataclass(frozen=True)
class CohortMaps:
    """Empty where there are no features, or few patients."""

    plots: list[Plot] = field(default_factory=list)
    clusters: Plot | None = None
    examples: list[tuple[str, bytes]] = field(default_factory=list)


def cohort_maps(study: Study) -> CohortMaps:
    """From a sample of a large cohort."""
    rng = np.random.default_rng(0)
    cases = [study.cases[at] for at in rng.permutation(len(study.cases))[:_MOST_CASES]]
    means = np.array([case.mean for case in cases])
    if len(cases) < _FEWEST_CASES or means.shape[1] < 2 or not means.std(axis=0).any():
        return CohortMaps()
    plots = list(_by_label_and_site(study, FeatureMap.of(means), cases, f"{study.unit}s"))

    slides = [(case, case.bags[rng.integers(len(case.bags))]) for case in cases[:_SLIDES_SAMPLED]]
    drawn = [
        (case, bag, rng.permutation(bag.tiles)[: _TILES // len(slides)]) for case, bag in slides
    ]
    of_tiles = FeatureMap.of(np.concatenate([bag.features()[rows] for _, bag, rows in drawn]))
    tiles = [(case, bag.name, row) for case, bag, rows in drawn for row in rows]
    plots += _by_label_and_site(study, of_tiles, [case for case, _, _ in tiles], "tiles")
    mapped = {slide.bag.name: slide for slide in study.mapped_slides if slide.source}
    if not mapped:
        return CohortMaps(plots)

    def pictures(chosen: Integers) -> list[Pixels]:
        places = (tiles[at][1:] for at in chosen.tolist())
        return [
            p
            for name, row in places
            if name in mapped
            for p in mapped[name].pictures(np.array([row]), EXAMPLE_SIDE)
        ]

    caption = "The same tiles in clusters, beside the most typical of each."
    return CohortMaps(plots, *of_tiles.clustered("map-of-tiles-by-cluster", caption, pictures))


def _by_label_and_site(
    study: Study, placed: FeatureMap, owners: Sequence[Case], things: str
) -> Iterator[Plot]:
    labels = {name: label.value for name, label in study.labels.items()}
    if labels and isinstance(study.task, Regression):
        middle = np.median([float(value) for value in labels.values()])
        labels = {
            n: f"{'over' if float(v) > middle else 'up to'} {middle:.3g}" for n, v in labels.items()
        }
    sites = {name: facts.site for name, facts in study.facts.items()}
    for title, of_case in (("label", labels), ("site", sites)):
        groups = [of_case.get(case.name, "") for case in owners]
        if any(groups) or title == "label":
            caption = f"{things.capitalize()}, by {title}." if any(groups) else things.capitalize()
            yield placed.coloured(f"map-of-{things}-by-{title}", caption, groups, of_case.values())
