import numpy as np
import pytest
from cohorts import task_of
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from coverslip.tasks.folds import deal
from coverslip.validation.intervals import Yardstick


def probabilities(scores):
    return task_of().scored(task_of().outputs(np.column_stack([np.zeros(len(scores)), scores])))


def test_a_fixed_models_accuracy_has_the_binomial_interval_and_refitting_widens_it():
    targets = np.arange(1000) % 2
    outputs = {"m": probabilities(np.where(np.arange(1000) < 800, 1, -1) * (2 * targets - 1))}
    fixed, refitted = (
        Yardstick.of(task_of(), targets, folds).measure(outputs).methods["m"]["accuracy"]
        for folds in (None, np.arange(1000) // 200)
    )
    assert (fixed.low, fixed.high) == pytest.approx(binomtest(800, 1000).proportion_ci(), abs=0.003)
    assert (refitted.high - refitted.low) / (fixed.high - fixed.low) == pytest.approx(1.5, abs=0.1)
    assert (refitted.value, refitted.folds) == (0.8, [1, 1, 1, 1, 0])


def test_a_perfect_score_on_few_patients_is_still_uncertain():
    targets = np.arange(10) % 2
    figures = (
        Yardstick.of(task_of(), targets, None)
        .measure({"m": probabilities(targets - 0.5)})
        .methods["m"]
    )
    assert all(figure.value == 1 and figure.low < 0.75 for figure in figures.values())


def test_pairing_shows_a_small_steady_gain_that_separate_intervals_hide():
    rng = np.random.default_rng(0)
    targets, noise = np.arange(200) % 2, rng.normal(size=200)
    outputs = {"a": probabilities(noise + targets), "b": probabilities(noise + 1.2 * targets)}
    figures = Yardstick.of(task_of(), targets, deal(targets, 5, 0)).measure(outputs)
    first, second = (figures.methods[name]["auc"] for name in "ab")
    difference = figures.differences["b"]["auc"]
    assert second.low < first.value
    assert difference.value == pytest.approx(second.value - first.value)
    assert difference.low > 0


def test_a_fold_with_one_label_has_no_figure_of_its_own():
    targets, fold_of = np.array([0, 1, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 2, 2])
    auc = Yardstick.of(task_of(), targets, fold_of).headline(probabilities(targets - 0.5))
    assert (auc.value, auc.folds) == (1, [1, 1, None])


def test_within_groups_is_van_elterens_mean_of_their_aucs():
    rng = np.random.default_rng(0)
    site = np.repeat([0, 1, 2], [20, 50, 130])
    targets = (rng.random(200) < np.array([0.2, 0.5, 0.8])[site]).astype(int)
    scores = rng.normal(size=200) + 0.5 * targets + 3 * site
    groups = [site == number for number in range(3)]
    expected = np.average(
        [roc_auc_score(targets[own], scores[own]) for own in groups],
        weights=[own.sum() * targets[own].var() for own in groups],
    )
    within = Yardstick.of(task_of(), targets, None).within(groups, probabilities(scores))
    assert within.value == pytest.approx(expected)
    assert within.low < expected < within.high < roc_auc_score(targets, scores) + 0.1


def test_a_group_that_lacks_a_class_is_measured_on_the_others():
    task, targets = task_of(3), np.array([0, 0, 1, 1])
    figures = Yardstick.of(task, targets, None).measure({"m": task.scored(np.eye(3)[targets])})
    assert {figure.value for figure in figures.methods["m"].values()} == {1}
