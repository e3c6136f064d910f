"""Writing a study's report, with the tables and pictures that go beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from coverslip.explain.atlas import FOLDER, INDEX
from coverslip.files import write_csv, write_text
from coverslip.progress import Reporter
from coverslip.report.answers import Answer, answers_of, telling_groups
from coverslip.report.canvas import Plot
from coverslip.report.class_plots import class_plots
from coverslip.report.cohort_maps import cohort_maps
from coverslip.report.gallery import GRAD_CAM, Preview, write_heatmaps
from coverslip.report.layers import Layers
from coverslip.report.learning_plots import learning_plots
from coverslip.report.metrics import Metrics, summarise
from coverslip.report.names import FIGURES, IN_OWN_UNITS
from coverslip.report.reliability_plots import reliability_plots
from coverslip.report.study import Study
from coverslip.report.tables import prediction_rows
from coverslip.report.telling_tiles import telling_tiles
from coverslip.report.templating import write_page
from coverslip.report.value_plots import regression_plots, survival_plots
from coverslip.slides.outcomes import Status, write_outcomes
from coverslip.tasks.classification import Classification
from coverslip.tasks.regression import Regression

REPORT_FILES = (
    "report.html",
    "predictions.csv",
    "metrics.json",
    "summary.txt",
    "slides.csv",
    "figures",
    "heatmaps",
)

_HIGHLIGHTS_IN_A_ROW, _MOST_GRAD_CAMS = 5, 4


def write_report(study: Study, folder: Path, reporter: Reporter) -> None:
    """Write all of `REPORT_FILES`."""
    with reporter.bar("Measuring and checking", 2, "steps", lasting=False) as bar:
        metrics = summarise(study)
        bar.advance()
        maps = cohort_maps(study)
    metrics.write(folder / "metrics.json")
    write_text(folder / "summary.txt", metrics.summary)
    rows = prediction_rows(study)
    write_csv(folder / "predictions.csv", list(rows[0]), [list(row.values()) for row in rows])
    write_outcomes(folder / "slides.csv", study.outcomes)
    plots = {
        "performance": list(_performance_plots(study, metrics)) if metrics.methods else [],
        "reliability_plots": list(reliability_plots(study, metrics)),
        "learning": list(learning_plots(study)),
    }
    for plot in chain(*plots.values(), maps.plots, [maps.clusters] if maps.clusters else []):
        write_text(folder / "figures" / f"{plot.name}.svg", plot.svg)

    answers, layers = {name: answers_of(study, rows, name) for name in study.methods}, Layers(study)
    if previews := write_heatmaps(study, layers, folder, reporter):
        layers.atlas(metrics.verdict.headline, answers).write(folder / FOLDER / INDEX)
    write_page(
        folder / "report.html",
        "report.html",
        study=study,
        metrics=metrics,
        figure_names=FIGURES,
        in_own_units=IN_OWN_UNITS,
        maps=maps,
        answers={answer.name: answer for answer in answers[study.first]},
        statuses=Counter(outcome.status for outcome in study.outcomes),
        left_out=[outcome for outcome in study.outcomes if outcome.status != Status.USED],
        **plots,
        **_gallery(study, answers[study.first], previews, folder),
        **_colour_bar(study, layers),
    )


def _gallery(
    study: Study, answers: Sequence[Answer], previews: Sequence[Preview], folder: Path
) -> dict[str, object]:
    of_case = defaultdict(list)
    for preview in previews:
        of_case[preview.case].append(preview)

    def previews_of(group: Sequence[Answer]) -> list[Preview]:
        return [preview for answer in group for preview in of_case[answer.name]]

    highlights = {
        title: previews_of(group)[:_HIGHLIGHTS_IN_A_ROW]
        for title, group in telling_groups(study, answers).items()
    }
    highlighted = {preview.slide for shown in highlights.values() for preview in shown}
    sheets = [shown[0] for shown in highlights.values() if shown and GRAD_CAM in shown[0].files]
    return {
        "previews": previews,
        "highlights": highlights,
        "other_previews": [one for one in previews_of(answers) if one.slide not in highlighted],
        "telling_tiles": telling_tiles(study),
        "grad_cams": [
            (one.slide, (folder / one.files[GRAD_CAM]).read_bytes())
            for one in sheets[:_MOST_GRAD_CAMS]
        ],
    }


def _colour_bar(study: Study, layers: Layers) -> dict[str, object]:
    subjects = {layers.usual(study.first, at).subject for at in range(len(study.cases))}
    scale = layers.of_method[study.first][0].scale
    wording = scale.wording(subjects.pop() if len(subjects) == 1 else "the predicted class")
    return {"scale_wording": wording, "scale_gradient": scale.gradient}


def _performance_plots(study: Study, metrics: Metrics) -> Iterator[Plot]:
    if isinstance(study.task, Classification):
        return class_plots(study, study.task, metrics)
    if isinstance(study.task, Regression):
        return regression_plots(study, study.task)
    return survival_plots(study.task, metrics)
