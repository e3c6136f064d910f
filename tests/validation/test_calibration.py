from dataclasses import replace

import numpy as np
import pytest
from cohorts import case_of, graded_cohort, task_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

from coverslip.methods.base import Training
from coverslip.methods.linear import Linear
from coverslip.tasks.ordinal import Ordinal
from coverslip.validation.calibration import Calibration, conformal_floor
from coverslip.validation.crossval import score_fold
from coverslip.validation.reliability import (
    accuracy_by_sureness,
    interval_coverage,
    measure_reliability,
)
from coverslip.validation.score import Score, together


def rare_disease(seed, patients=4000):
    """One in ten has it. The true log likelihood ratio is `evidence`; the logits overstate it."""
    rng = np.random.default_rng(seed)
    targets = (rng.random(patients) < 0.1).astype(int)
    evidence = rng.normal(targets - 0.5)
    return targets, evidence, np.column_stack([np.zeros(patients), 3 * evidence - 2])


def scores_of(logits, *, balanced=True, coverage=0.9):
    targets, _, inner = rare_disease(0)
    training = Training([], targets, task_of(), seed=0)
    calibration = Calibration.fit(training, inner, coverage, balanced=balanced)
    return [calibration.score(task_of(), row) for row in logits]


@pytest.mark.parametrize("balanced", [True, False])
def test_probabilities_are_those_of_bayes_rule(balanced):
    _, evidence, logits = rare_disease(1)
    ours = together(scores_of(logits, balanced=balanced)).outputs[:, 1]
    assert np.abs(ours - expit(evidence + np.log(1 / 9))).mean() < 0.01


def test_a_rare_class_is_called_as_surely_as_a_common_one():
    targets, _, logits = rare_disease(1)
    calls = together(scores_of(logits)).calls
    # Means one deviation apart allow 69% of each.
    recalls = [np.mean(calls[targets == label] == label) for label in (0, 1)]
    assert recalls == pytest.approx([0.69, 0.69], abs=0.05)
    assert together(scores_of(logits, balanced=False)).calls.mean() < 0.02


@pytest.mark.parametrize("coverage", [0.8, 0.95])
def test_sets_cover_the_rare_class_too(coverage):
    targets, _, logits = rare_disease(1)
    scores = scores_of(logits, coverage=coverage)
    covered = measure_reliability(task_of(), targets, scores).coverage
    assert covered == pytest.approx({"no": coverage, "yes": coverage}, abs=0.04)
    assert all(score.plausible[score.call] for score in scores)


@given(st.integers(1, 40), st.sampled_from([0.5, 0.8, 0.9, 0.95]))
def test_the_conformal_floor_is_the_highest_that_keeps_its_promise(count, coverage):
    values = np.arange(count + 1.0)
    covered = sum(v >= conformal_floor(values[values != v], coverage, -1) for v in values)
    assert covered - 1 < round(coverage * (count + 1), 6) <= covered


def test_a_set_of_grades_has_no_gap():
    task = Ordinal(target="grade", classes=tuple("abcde"))
    calibration = Calibration(prevalence=[0.2] * 5, floors=[1, 0, 1, 0, 1])
    assert calibration.score(task, np.array([9.0, -9, -9, -9])).plausible.tolist() == [
        0,
        1,
        1,
        1,
        0,
    ]


def test_a_regressions_intervals_hold_their_share():
    cohort, held = graded_cohort("regression", 900), np.arange(900) >= 400
    scores = score_fold(Linear(), cohort, held, coverage=0.8).scores
    assert interval_coverage(cohort.targets[held], scores) == pytest.approx(0.8, abs=0.06)


def test_noise_in_an_unbalanced_cohort_does_not_get_one_class_for_everyone():
    rng = np.random.default_rng(0)
    cases = [case_of(rng.normal(size=(2, 16))) for _ in range(300)]
    cohort = Training(cases, (np.arange(300) % 8 == 0).astype(int), task_of(), seed=0)
    scored = together(score_fold(Linear(), cohort, np.arange(300) >= 200).scores)
    assert 0.25 < scored.calls.mean() < 0.75
    assert scored.outputs[:, 1].mean() == pytest.approx(1 / 8, abs=0.02)


def test_brier_and_the_reliability_curve_match_scikit_learn():
    targets, _, logits = rare_disease(1)
    scores = [replace(s, output=task_of().outputs(s.logits)) for s in scores_of(logits)]
    ours, raw = measure_reliability(task_of(), targets, scores), expit(logits[:, 1])
    observed, predicted = calibration_curve(targets, raw, n_bins=10)
    shares = np.histogram(raw, np.linspace(0, 1, 11))[0] / len(raw)
    assert ours.brier == pytest.approx(brier_score_loss(targets, raw))
    assert ours.curves["yes"].observed == pytest.approx(observed)
    assert ours.calibration_error == pytest.approx(shares @ np.abs(observed - predicted))


def test_accuracy_is_counted_from_the_surest_call():
    none = np.zeros(2)
    scores = [Score(none, none, call, sure) for call, sure in [(0, 0.6), (1, 0.9), (1, 0.7)]]
    assert accuracy_by_sureness(np.array([0, 1, 0]), scores) == pytest.approx([1, 1 / 2, 2 / 3])
