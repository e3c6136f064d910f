import numpy as np
import pytest
from cohorts import case_of, task_of

from coverslip.cohort.facts import Facts
from coverslip.cohort.question import Label
from coverslip.methods.base import Training
from coverslip.methods.linear import Linear
from coverslip.report.metrics import summarise
from coverslip.report.study import Design, Study
from coverslip.validation.crossval import cross_validate


def metrics_of_noise(patients, seed):
    rng, task = np.random.default_rng([patients, seed]), task_of()
    cases = [case_of(rng.normal(size=(1, 20)), str(number)) for number in range(patients)]
    targets = rng.permutation(np.arange(patients) % 3 == 0).astype(int)
    cohort = Training(cases, targets, task, seed)
    fold_of = cohort.folds(5)
    study = Study(
        task,
        cases,
        {str(number): Label(task.classes[target]) for number, target in enumerate(targets)},
        {case.name: Facts() for case in cases},
        {"linear": Linear()},
        {"linear": cross_validate(Linear(), cohort, fold_of)},
        outcomes=[],
        features="",
        tiling=None,
        coverage=0.9,
        design=Design(fold_of, "12345", "patient", seed),
    )
    return summarise(study)


@pytest.mark.parametrize("patients", [90, 300])
def test_with_shuffled_labels_intervals_cover_chance_and_verdicts_claim_nothing(patients):
    runs = [metrics_of_noise(patients, seed) for seed in range(100)]
    aucs = [run.methods["linear"]["auc"] for run in runs]
    assert np.mean([auc.low <= 0.5 <= auc.high for auc in aucs]) >= 0.92
    assert np.mean([run.verdict.finding == "signal" for run in runs]) <= 0.05
