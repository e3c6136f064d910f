"""What the reports of `train` and of `predict` have in common."""

from collections.abc import Mapping, Sequence

from coverslip.features.case import Case
from coverslip.report.study import Study
from coverslip.validation.crossval import HeldOut
from coverslip.workflows.intake import Intake
from coverslip.workflows.saved_model import SavedModel


def study_of(
    saved: SavedModel,
    intake: Intake,
    cases: Sequence[Case],
    results: Mapping[str, HeldOut],
    note: str,
) -> Study:
    """The study of these cases' scores."""
    roster = intake.roster
    return Study(
        saved.terms.task,
        cases,
        roster.labels(),
        roster.facts(),
        saved.methods,
        results,
        roster.outcomes,
        features=intake.description,
        tiling=intake.tiling,
        coverage=saved.terms.coverage,
        unmatched_rows=roster.unmatched_rows,
        annotations=roster.annotations or {},
        note=note,
    )
