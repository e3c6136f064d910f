"""How often the whole `linear` pipeline sees a signal in real features with shuffled labels."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from coverslip.cohort.facts import Facts
from coverslip.cohort.question import Label
from coverslip.features.bag import read_bag
from coverslip.features.case import Case
from coverslip.methods.base import Training
from coverslip.methods.linear import Linear
from coverslip.report.metrics import Metrics, summarise
from coverslip.report.study import Design, Study
from coverslip.tasks.classification import Classification
from coverslip.validation.crossval import cross_validate

TASK = Classification(target="shuffled", kind="binary", classes=("no", "yes"), positive="yes")
TRUTHS = {"auc": 0.5, "balanced_accuracy": 0.5}


def trial(cases: list[Case], seed: int) -> Metrics:
    """A third of the patients are positive."""
    targets = np.random.default_rng(seed).permutation(np.arange(len(cases)) % 3 == 0).astype(int)
    cohort = Training(cases, targets, TASK, seed)
    fold_of, names = cohort.folds(5), [case.name for case in cases]
    study = Study(
        TASK,
        cases,
        {name: Label(TASK.classes[target]) for name, target in zip(names, targets, strict=True)},
        dict.fromkeys(names, Facts()),
        {"linear": Linear()},
        {"linear": cross_validate(Linear(), cohort, fold_of)},
        outcomes=[],
        features="",
        tiling=None,
        coverage=0.9,
    )
    return summarise(replace(study, design=Design(fold_of, list("12345"), "patient", seed)))


def main() -> None:
    """Print the intervals' coverage, and the share of verdicts that claim a signal."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path, help="a folder of at least 300 feature files")
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    everyone = [Case(p.stem, (read_bag(p.stem, p),)) for p in sorted(options.features.glob("*.h5"))]
    print(
        "| Patients | AUC covered | Balanced accuracy covered | Signal claimed |\n|---|---|---|---|"
    )
    for patients in (90, 300):
        outcomes = []
        for seed in range(options.trials):
            metrics = trial(
                [everyone[at] for at in rng.permutation(len(everyone))[:patients]], seed
            )
            figures = metrics.methods["linear"]
            covered = [figures[k].low <= truth <= figures[k].high for k, truth in TRUTHS.items()]
            outcomes.append([*covered, metrics.verdict.finding == "signal"])
        shares = " | ".join(f"{share:.1%}" for share in np.mean(outcomes, axis=0))
        print(f"| {patients} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
