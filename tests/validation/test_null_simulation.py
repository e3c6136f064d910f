import numpy as np
import pytest
from cohorts import case_of
from null_simulation import trial


def metrics_of_noise(patients, seed):
    rng = np.random.default_rng([patients, seed])
    return trial([case_of(rng.normal(size=(1, 20)), str(n)) for n in range(patients)], seed)


@pytest.mark.parametrize("patients", [90, 300])
def test_with_shuffled_labels_intervals_cover_chance_and_verdicts_claim_nothing(patients):
    runs = [metrics_of_noise(patients, seed) for seed in range(100)]
    aucs = [run.methods["linear"]["auc"] for run in runs]
    assert np.mean([auc.low <= 0.5 <= auc.high for auc in aucs]) >= 0.92
    assert np.mean([run.verdict.finding == "signal" for run in runs]) <= 0.05
