from dataclasses import replace

import numpy as np
import pytest
from cohorts import case_of, cohort_of, task_of
from scipy.stats import binomtest

from coverslip.methods.linear import Linear
from coverslip.tasks.folds import deal
from coverslip.validation.crossval import cross_validate
from coverslip.validation.intervals import measure


def probabilities(scores):
    return task_of().outputs(np.column_stack([np.zeros(len(scores)), scores]))


def test_intervals_cover_chance_when_the_whole_pipeline_sees_noise():
    rng = np.random.default_rng(0)
    targets, covered = np.arange(60) % 2, []
    for seed in range(100):
        cases = [case_of(rng.normal(size=(1, 20))) for _ in targets]
        fold_of = deal(targets, 5, seed)
        held_out = cross_validate(
            Linear(), replace(cohort_of(2), cases=cases, targets=targets), fold_of
        )
        outputs = {"m": np.array([score.output for score in held_out.scores])}
        auc = measure(task_of(), targets, outputs, fold_of, seed).methods["m"]["auc"]
        covered.append(auc.low <= 0.5 <= auc.high)
    assert np.mean(covered) >= 0.92


def test_a_fixed_models_accuracy_has_the_binomial_interval_and_refitting_widens_it():
    targets = np.arange(1000) % 2
    outputs = {"m": probabilities(np.where(np.arange(1000) < 800, 1, -1) * (2 * targets - 1))}
    fixed, refitted = (
        measure(task_of(), targets, outputs, folds, 0).methods["m"]["accuracy"]
        for folds in (None, np.arange(1000) // 200)
    )
    assert (fixed.low, fixed.high) == pytest.approx(binomtest(800, 1000).proportion_ci(), abs=0.003)
    assert (refitted.high - refitted.low) / (fixed.high - fixed.low) == pytest.approx(1.5, abs=0.1)
    assert (refitted.value, refitted.folds) == (0.8, [1, 1, 1, 1, 0])


def test_a_perfect_score_on_few_patients_is_still_uncertain():
    targets = np.arange(10) % 2
    figures = measure(task_of(), targets, {"m": probabilities(targets - 0.5)}, None, 0).methods["m"]
    assert all(figure.value == 1 and figure.low < 0.75 for figure in figures.values())


def test_pairing_shows_a_small_steady_gain_that_separate_intervals_hide():
    rng = np.random.default_rng(0)
    targets, noise = np.arange(200) % 2, rng.normal(size=200)
    outputs = {"a": probabilities(noise + targets), "b": probabilities(noise + 1.2 * targets)}
    figures = measure(task_of(), targets, outputs, deal(targets, 5, 0), 0)
    first, second = (figures.methods[name]["auc"] for name in "ab")
    difference = figures.differences["b"]["auc"]
    assert second.low < first.value
    assert difference.value == pytest.approx(second.value - first.value)
    assert difference.low > 0
