"""Writing a study's report, with the tables and pictures that go beside it."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
import numpy as np

from coverslip import __version__
from coverslip.files import write_csv, write_text
from coverslip.progress import Reporter
from coverslip.report.gallery import GRAD_CAM, Preview, colour_scales, write_heatmaps
from coverslip.report.metrics import summarise
from coverslip.report.plots import learning_plots, performance_plots
from coverslip.report.study import Study
from coverslip.report.tables import PredictionRow, prediction_rows
from coverslip.slides.source import Status, write_outcomes

REPORT_FILES = (
    "report.html",
    "predictions.csv",
    "metrics.json",
    "slides.csv",
    "figures",
    "heatmaps",
)

_HIGHLIGHTS_IN_A_ROW, _MOST_GRAD_CAMS = 5, 4
_FIGURES = {
    "auc": ("AUC", "How often a patient of the class is ranked above one outside it"),
    "accuracy": ("Accuracy", "Patients called rightly"),
    "balanced_accuracy": ("Balanced accuracy", "The same, with every class counting equally"),
    "precision": ("Precision", "Calls of the class that are right"),
    "recall": ("Recall", "Patients of the class who are found"),
    "specificity": ("Specificity", "Patients outside the class who are called so"),
    "f1": ("F1", "The harmonic mean of precision and recall"),
}


def write_report(study: Study, folder: Path, reporter: Reporter) -> None:
    """Write all of `REPORT_FILES`."""
    metrics = summarise(study)
    metrics.write(folder / "metrics.json")
    rows = prediction_rows(study)
    write_csv(folder / "predictions.csv", list(rows[0]), [list(row.values()) for row in rows])
    write_outcomes(folder / "slides.csv", study.outcomes)
    performance = list(performance_plots(study, metrics)) if metrics.methods else []
    learning = list(learning_plots(study))
    for plot in performance + learning:
        write_text(folder / "figures" / f"{plot.name}.svg", plot.svg)

    patients = {
        str(row["patient"]): row for row in sorted(rows[: len(study.cases)], key=_errors_first)
    }
    rank = {patient: position for position, patient in enumerate(patients)}
    previews = sorted(
        write_heatmaps(study, folder, reporter), key=lambda shown: rank[shown.patient]
    )
    highlights = _highlights(previews, patients, study.task.classes)
    highlighted = {preview.slide for shown in highlights.values() for preview in shown}
    scale = next(iter(colour_scales(study).values()))
    page = (
        templates()
        .get_template("report.html")
        .render(
            study=study,
            metrics=metrics,
            figure_names=_FIGURES,
            performance=performance,
            learning=learning,
            patients=patients,
            previews=previews,
            highlights=highlights,
            grad_cams=[
                (shown[0].slide, (folder / shown[0].files[GRAD_CAM]).read_bytes())
                for shown in highlights.values()
                if shown and GRAD_CAM in shown[0].files
            ][:_MOST_GRAD_CAMS],
            other_previews=[preview for preview in previews if preview.slide not in highlighted],
            scale_wording=scale.wording(study.task.positive or "the predicted class"),
            scale_colours=[f"#{bytes(rgb).hex()}" for rgb in scale.colours(np.linspace(0, 1, 9))],
            statuses=Counter(outcome.status for outcome in study.outcomes),
            left_out=[outcome for outcome in study.outcomes if outcome.status != Status.USED],
            version=__version__,
        )
    )
    write_text(folder / "report.html", page)


def _highlights(
    previews: list[Preview], patients: dict[str, PredictionRow], classes: Sequence[str]
) -> dict[str, list[Preview]]:
    """A row of the surest calls of each class, and a row of the surest errors."""
    groups: dict[str, list[Preview]] = {f"Most surely {name}": [] for name in classes}
    errors = groups["Most confident errors"] = []
    for preview in previews:
        row = patients[preview.patient]
        (errors if _is_error(row) else groups[f"Most surely {row['prediction']}"]).append(preview)
    return {title: shown[:_HIGHLIGHTS_IN_A_ROW] for title, shown in groups.items()}


def _is_error(row: PredictionRow) -> bool:
    return bool(row["label"]) and str(row["label"]).casefold() != str(row["prediction"]).casefold()


def _errors_first(row: PredictionRow) -> tuple[bool, float]:
    return not _is_error(row), -float(row[f"p_{row['prediction']}"])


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
    environment.tests["error"] = _is_error
    return environment
