"""Trains on one batch of slides and scores other patients' second batch, with each stain option."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import coverslip
from coverslip.features.bag import read_bag
from coverslip.features.case import Case
from coverslip.files import read_csv
from coverslip.methods.base import Training
from coverslip.methods.registry import make_method
from coverslip.tasks.base import Scored
from coverslip.tasks.classification import Classification
from coverslip.validation.crossval import each_fold, in_cohort_order, score_fold
from coverslip.validation.intervals import Yardstick
from coverslip.validation.score import together

OPTIONS = [
    *[("resnet50", stain) for stain in ("none", "macenko", "reinhard")],
    ("dinov2-small", "none"),
]


def across_batches(
    cohort: Training, second: list[Case], fold_of: np.ndarray, method: str
) -> Scored:
    """Each fold's patients appear only as their second batch, and all others as their first."""
    of_folds = []
    for held in each_fold(fold_of):
        cases = [
            pair[is_held]
            for *pair, is_held in zip(cohort.cases, second, held.tolist(), strict=True)
        ]
        of_folds.append(
            score_fold(make_method({"method": method}), replace(cohort, cases=cases), held).scores
        )
    return together(in_cohort_order(of_folds, fold_of))


def main() -> None:
    """Print each option's figures, and its paired gain over the first."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path)
    parser.add_argument("table", type=Path, help="with slide, patient, subtype, and batch A or B")
    parser.add_argument("--features", type=Path, required=True, help="where they are kept")
    parser.add_argument("--mpp", type=float)
    parser.add_argument("--method", default="auto")
    options = parser.parse_args()
    stores = {
        f"`{encoder}` | {stain}": coverslip.embed(
            options.slides, out=options.features, mpp=options.mpp, encoder=encoder, stain=stain
        ).folder
        for encoder, stain in OPTIONS
    }
    rows = read_csv(options.table)
    slides = {
        (row["patient"], row["batch"]): row["slide"]
        for row in rows
        if all((store / f"{row['slide']}.h5").exists() for store in stores.values())
    }
    labels = {
        r["patient"]: r["subtype"] for r in rows if all((r["patient"], b) in slides for b in "AB")
    }
    classes = tuple(sorted(set(labels.values())))
    task = Classification(target="subtype", kind="binary", classes=classes, positive=classes[1])
    targets, scored = np.array([classes.index(label) for label in labels.values()]), {}
    for name, store in stores.items():
        first, second = (
            [Case(p, (read_bag(p, store / f"{slides[p, batch]}.h5"),)) for p in labels]
            for batch in "AB"
        )
        cohort = Training(first, targets, task, seed=0)
        scored[name] = across_batches(cohort, second, fold_of := cohort.folds(5), options.method)

    figures = Yardstick.of(task, targets, fold_of).measure(scored)
    print(f"{len(labels)} patients\n| Encoder | Stain | AUC | Gain | Balanced accuracy |")
    print("|---|---|---|---|---|")
    for name, of in figures.methods.items():
        gain = figures.differences[name]["auc"].brief if name in figures.differences else ""
        print(f"| {name} | {of['auc'].value:.3f} | {gain} | {of['balanced_accuracy'].value:.2f} |")


if __name__ == "__main__":
    main()
