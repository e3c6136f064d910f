"""A network on pixels at a small budget, by 2 folds, without the final fit that `train` adds."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from coverslip.cohort.columns import TableOptions
from coverslip.cohort.labels import read_labels
from coverslip.cohort.question import Question
from coverslip.methods.base import Training
from coverslip.methods.hardware import with_threads
from coverslip.methods.registry import make_method
from coverslip.progress import Reporter
from coverslip.slides.tiling import Tiling
from coverslip.tasks.inference import infer_task
from coverslip.validation.crossval import cross_validate
from coverslip.validation.intervals import Yardstick
from coverslip.validation.score import together
from coverslip.validation.tile_level import measure_tiles
from coverslip.workflows.intake import Intake


def read_cohort(slides: Path, table: Path, question: Question, mpp: float | None) -> Training:
    """The labelled slides' tiles."""
    intake = Intake.find(slides, lambda _: True, Reporter(quiet=True))
    intake.roster.match(read_labels(table, TableOptions(), question, for_training=True))
    intake.roster.keep_matched(labelled=True)
    intake.check_slides(Tiling(), None, mpp)
    intake.cut()
    cases, labels = intake.cases(), intake.roster.labels()
    task = infer_task(question, list(labels.values()))
    return Training(cases, task.encode([labels[case.name] for case in cases]), task, seed=0)


def main() -> None:
    """Print the AUC over patients, in each fold, and over tiles."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--target", required=True, help="a column of classes")
    parser.add_argument("--method", required=True)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--mpp", type=float)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    method = make_method({"method": options.method, **dict(s.split("=") for s in options.set)})
    cohort = read_cohort(
        options.slides, options.table, Question(target=options.target), options.mpp
    )
    cohort = replace(cohort, device=options.device)
    # Grad-CAM is not measured, so it gets one tile of each patient.
    fold_of, focus = cohort.folds(2), {case.name: np.zeros(1, int) for case in cohort.cases}
    with with_threads():
        scores = cross_validate(method, cohort, fold_of, focus).scores
    auc = Yardstick.of(cohort.task, cohort.targets, fold_of).headline(together(scores))
    tiles = measure_tiles(cohort.task, cohort.targets, [s.tile_outputs for s in scores], fold_of)
    folds = ", ".join(f"{value:.3f}" for value in auc.folds)
    print(f"{options.method}: {auc}; folds {folds}; tiles {tiles.figures['auc'].value:.3f}")


if __name__ == "__main__":
    main()
