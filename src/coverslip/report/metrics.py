"""metrics.json: every figure in the report."""

from coverslip.report.agreement import Agreement, measure_agreement
from coverslip.report.measurements import Measurements, measure
from coverslip.report.methods_paragraph import methods_paragraph
from coverslip.report.study import Study
from coverslip.report.verdict import Verdict, judge
from coverslip.tasks.inference import AnyTask


class Metrics(Measurements):
    """The measurements, with what they are of and what they mean."""

    task: AnyTask
    verdict: Verdict
    patients: int
    slides: int
    tiles: int
    folds: int | None
    labels: dict[str, int | float]
    """Of the cases behind the figures: each class's count, a number's range, or the events."""
    agreement: dict[str, dict[str, Agreement]]
    """Of heatmaps with annotations, by class and method."""
    methods_paragraph: str

    @property
    def summary(self) -> str:
        """The verdict, any other methods' figures, and the cautions."""
        lines = [self.verdict.headline, self.verdict.detail]
        lines += [
            f"  {name}: {self.methods[name][self.task.headline]}" for name in self.differences
        ]
        return "\n".join([*lines, *(f"- {caution}" for caution in self.verdict.cautions), ""])


def summarise(study: Study) -> Metrics:
    """Measure a study, and judge it."""
    measured = measure(study)
    return Metrics(
        **dict(measured),
        task=study.task,
        verdict=judge(study, measured),
        patients=len({case.patient for case in study.cases}),
        slides=sum(len(case.bags) for case in study.cases),
        tiles=sum(case.tiles for case in study.cases),
        folds=len(study.design.fold_names) if study.design else None,
        labels=study.task.tally(study.targets) if study.judged else {},
        agreement=measure_agreement(study),
        methods_paragraph=methods_paragraph(study, measured),
    )
