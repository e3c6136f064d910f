"""Writing a study's report, with the tables and pictures that go beside it."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import jinja2
import numpy as np

from coverslip import __version__
from coverslip.files import write_csv, write_text
from coverslip.progress import Reporter
from coverslip.report.answers import answers_of, telling_groups
from coverslip.report.canvas import Plot
from coverslip.report.class_plots import class_plots
from coverslip.report.gallery import GRAD_CAM, colour_scales, write_heatmaps
from coverslip.report.learning_plots import learning_plots
from coverslip.report.metrics import Metrics, summarise
from coverslip.report.names import FIGURES, IN_OWN_UNITS
from coverslip.report.reliability_plots import reliability_plots
from coverslip.report.study import Study
from coverslip.report.tables import prediction_rows
from coverslip.report.value_plots import regression_plots, survival_plots
from coverslip.slides.source import Status, write_outcomes
from coverslip.tasks.classification import Classification
from coverslip.tasks.regression import Regression

REPORT_FILES = (
    "report.html",
    "predictions.csv",
    "metrics.json",
    "slides.csv",
    "figures",
    "heatmaps",
)

_HIGHLIGHTS_IN_A_ROW, _MOST_GRAD_CAMS = 5, 4


def write_report(study: Study, folder: Path, reporter: Reporter) -> None:
    """Write all of `REPORT_FILES`."""
    with reporter.bar("Measuring and checking", 1, "reports", lasting=False):
        metrics = summarise(study)
    metrics.write(folder / "metrics.json")
    rows = prediction_rows(study)
    write_csv(folder / "predictions.csv", list(rows[0]), [list(row.values()) for row in rows])
    write_outcomes(folder / "slides.csv", study.outcomes)
    performance = list(_performance_plots(study, metrics)) if metrics.methods else []
    learning = list(learning_plots(study))
    reliability = list(reliability_plots(study, metrics))
    for plot in performance + reliability + learning:
        write_text(folder / "figures" / f"{plot.name}.svg", plot.svg)

    answers = answers_of(study, rows)
    of_case = defaultdict(list)
    for preview in write_heatmaps(study, folder, reporter):
        of_case[preview.case].append(preview)
    previews = [preview for answer in answers for preview in of_case[answer.name]]
    highlights = {
        title: [preview for answer in group for preview in of_case[answer.name]][
            :_HIGHLIGHTS_IN_A_ROW
        ]
        for title, group in telling_groups(study, answers).items()
    }
    highlighted = {preview.slide for shown in highlights.values() for preview in shown}
    sheets = [shown[0] for shown in highlights.values() if shown and GRAD_CAM in shown[0].files]
    scale = next(iter(colour_scales(study).values()))
    template = templates().get_template("report.html")
    page = template.render(
        study=study,
        metrics=metrics,
        figure_names=FIGURES,
        in_own_units=IN_OWN_UNITS,
        performance=performance,
        reliability_plots=reliability,
        learning=learning,
        answers={answer.name: answer for answer in answers},
        previews=previews,
        highlights=highlights,
        grad_cams=[
            (one.slide, (folder / one.files[GRAD_CAM]).read_bytes())
            for one in sheets[:_MOST_GRAD_CAMS]
        ],
        other_previews=[preview for preview in previews if preview.slide not in highlighted],
        scale_wording=scale.wording(_heatmap_subject(study)),
        scale_colours=[f"#{bytes(rgb).hex()}" for rgb in scale.colours(np.linspace(0, 1, 9))],
        statuses=Counter(outcome.status for outcome in study.outcomes),
        left_out=[outcome for outcome in study.outcomes if outcome.status != Status.USED],
        version=__version__,
    )
    write_text(folder / "report.html", page)


def _performance_plots(study: Study, metrics: Metrics) -> Iterator[Plot]:
    if isinstance(study.task, Classification):
        return class_plots(study, study.task, metrics)
    if isinstance(study.task, Regression):
        return regression_plots(study, study.task)
    return survival_plots(study.task, metrics)


def _heatmap_subject(study: Study) -> str:
    scores = next(iter(study.results.values())).scores
    subjects = {study.task.evidence_name(score.call) for score in scores}
    return subjects.pop() if len(subjects) == 1 else "the predicted class"


def templates() -> jinja2.Environment:
    """The pages, with users' text escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("coverslip.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.filters["thousands"] = "{:,}".format
    environment.filters["percent"] = "{:.0%}".format
    return environment
