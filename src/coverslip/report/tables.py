"""predictions.csv."""

from coverslip.report.study import Study

PredictionRow = dict[str, str | float]


def prediction_rows(study: Study) -> list[PredictionRow]:
    """A row for each method and case."""
    rows = []
    for method, result in study.results.items():
        for position, (case, score) in enumerate(zip(study.cases, result.scores, strict=True)):
            row: PredictionRow = {
                "patient": case.patient,
                **({"slide": case.slide} if case.slide else {}),
                "method": method,
                "fold": "" if study.fold_of is None else int(study.fold_of[position]) + 1,
                **study.task.cells(study.labels.get(case.name)),
                **study.task.columns(score.output),
            }
            if study.fold_of is None:
                row["seen_in_training"] = "yes" if case.patient in study.seen else "no"
            rows.append(row)
    return rows
