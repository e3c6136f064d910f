"""`demo`: the whole job, on slides that are drawn for it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coverslip import __version__
from coverslip.files import write_csv
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.slides.drawing import Nuclei
from coverslip.slides.synthetic import draw_slide, write_pyramid
from coverslip.units import AnyPath
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.predict import predict
from coverslip.workflows.results import Results
from coverslip.workflows.train import train

_NOTE = "Synthetic demo. These slides were drawn by a program, and show no patient's tissue."
_COHORTS = {"slides": 48, "new_slides": 8}
_SHAPE = (1280, 1792)
_SECOND_SLIDE_EVERY = 8
# The grades overlap, as real ones do, so the model cannot get every patient right.
_NUCLEAR_RADIUS = {"low": 5.0, "high": 7.0}
_RADIUS_DEVIATION = 0.5


@dataclass(frozen=True)
class Demo:
    """A finished `demo`."""

    run: Results
    prediction: Results


@dataclass(frozen=True)
class _Plan:
    cohort: str
    slide: str
    patient: str
    grade: str
    radius: float


def demo(*, out: AnyPath = "coverslip-demo", quiet: bool = False) -> Demo:
    """Draw a cohort into `out`, train on it, and score a few more drawn patients."""
    names = [name + suffix for name in _COHORTS for suffix in ("", ".csv")]
    folder = OutputFolder(Path(out), "demo", __version__, names, overwrite=True)
    reporter = Reporter(quiet=quiet)
    reporter.say(_NOTE)
    with folder.publishing() as draft:
        _draw_cohorts(draft, reporter)

    root = folder.path
    run = train(
        root / "slides",
        root / "slides.csv",
        target="grade",
        out=root / "run",
        note=_NOTE,
        overwrite=True,
        quiet=quiet,
    )
    prediction = predict(
        run.folder,
        root / "new_slides",
        labels=root / "new_slides.csv",
        out=root / "prediction",
        note=_NOTE,
        overwrite=True,
        quiet=quiet,
    )
    return Demo(run, prediction)


def _draw_cohorts(folder: Path, reporter: Reporter) -> None:
    rng = np.random.default_rng(0)
    plans = []
    cohorts = [cohort for cohort, patients in _COHORTS.items() for _ in range(patients)]
    for number, cohort in enumerate(cohorts, start=1):
        patient, grade = f"synthetic-{number:02}", list(_NUCLEAR_RADIUS)[number % 2]
        radius = rng.normal(_NUCLEAR_RADIUS[grade], _RADIUS_DEVIATION)
        blocks = "ab" if rng.integers(_SECOND_SLIDE_EVERY) == 0 else "a"
        plans += [_Plan(cohort, f"{patient}-{block}", patient, grade, radius) for block in blocks]
    for cohort in _COHORTS:
        rows = [(plan.slide, plan.patient, plan.grade) for plan in plans if plan.cohort == cohort]
        write_csv(folder / f"{cohort}.csv", ("slide", "patient", "grade"), rows)

    def draw(numbered: tuple[int, _Plan]) -> None:
        seed, plan = numbered
        tumour = Nuclei(density=24, radius=plan.radius, elongation=1.3, darkness=1.3)
        drawn = draw_slide(np.random.default_rng(seed), _SHAPE, tumour)
        write_pyramid(folder / plan.cohort / f"{plan.slide}.tif", drawn.pixels)

    with reporter.bar("Drawing synthetic slides", len(plans), "slides") as bar:
        for _ in in_threads(draw, enumerate(plans)):
            bar.advance()
