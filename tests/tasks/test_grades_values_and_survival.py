"""Figures and losses of the further tasks, against other implementations."""

from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics

from coverslip.tasks.ordinal import Ordinal
from coverslip.tasks.regression import Regression, Scale
from coverslip.tasks.survival import Survival
from coverslip.validation.risk_groups import split_by_risk

GRADES = Ordinal(target="grade", classes=("a", "b", "c", "d"))
SURVIVAL = Survival(target="death", time_column="days")


def figures_with_repeats(task, targets, outputs, repeats):
    """Whole-number weights mean the same as repeating cases, which any library can take."""
    figures = task.figures(targets, task.scored(outputs), repeats[None].astype(float))
    return {name: value for name, (value,) in figures.items()}, *(
        np.repeat(part, repeats, axis=0) for part in (targets, outputs)
    )


@given(st.integers(0, 999))
def test_kappa_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    outputs = GRADES.outputs(rng.normal(0, 3, (30, 3)))
    ours, targets, outputs = figures_with_repeats(
        GRADES, np.arange(30) % 4, outputs, rng.integers(1, 4, 30)
    )
    medians = [stats.rv_discrete(values=(range(4), row)).median() for row in outputs]
    assert ours["kappa"] == pytest.approx(
        metrics.cohen_kappa_score(targets, np.int64(medians), weights="quadratic"), abs=1e-9
    )
    aucs = [
        metrics.roc_auc_score(targets >= cut, outputs[:, cut:].sum(axis=1)) for cut in (1, 2, 3)
    ]
    assert ours["auc"] == pytest.approx(np.mean(aucs))


@given(st.lists(st.floats(-30, 30), min_size=3, max_size=3))
def test_any_logits_give_a_distribution_over_grades_that_pooling_keeps(logits):
    shares = GRADES.outputs(np.array(logits))
    assert (shares.min() >= 0, shares.sum()) == (True, pytest.approx(1))
    assert GRADES.outputs(GRADES.pool(np.array([logits] * 2), "mean")) == pytest.approx(
        shares, abs=1e-9
    )


@given(st.integers(0, 999))
def test_regression_figures_match_scipy_and_scikit_learn_with_ties(seed):
    rng = np.random.default_rng(seed)
    targets = rng.integers(0, 9, 30).astype(float)
    outputs = (targets + rng.integers(-4, 5, 30))[:, None]
    ours, targets, outputs = figures_with_repeats(
        Regression(target="t"), targets, outputs, rng.integers(1, 4, 30)
    )
    assert ours == pytest.approx(
        {
            "spearman": stats.spearmanr(targets, outputs[:, 0]).statistic,
            "r2": metrics.r2_score(targets, outputs),
            "mae": metrics.mean_absolute_error(targets, outputs),
            "rmse": metrics.root_mean_squared_error(targets, outputs),
        }
    )


@pytest.mark.parametrize("unit", [1e-4, 1, 1e6])
def test_a_skewed_target_is_evened_out_in_any_unit_and_comes_back_in_its_own(unit):
    rng = np.random.default_rng(0)
    skewed, even = unit * np.r_[0, rng.lognormal(1, 1, 400)], unit * rng.normal(60, 9, 400)
    assert Scale.of(even).origin is None
    for values in (skewed, even):
        scale = Scale.of(values)
        assert abs(stats.skew(scale.scores(values))) < 0.3
        np.testing.assert_allclose(scale.values(scale.scores(values)), values, atol=1e-9 * unit)


@given(st.integers(0, 999))
def test_concordance_matches_a_count_of_pairs_with_ties_and_censoring(seed):
    rng = np.random.default_rng(seed)
    targets = np.column_stack([rng.integers(0, 8, 20), np.arange(20) % 3 > 0]).astype(float)
    ours, targets, risks = figures_with_repeats(
        SURVIVAL, targets, rng.integers(0, 5, (20, 1)).astype(float), rng.integers(1, 3, 20)
    )
    credits_ = [
        1 if risk > other_risk else 0.5 if risk == other_risk else 0
        for ((time, seen), risk), ((other_time, other_seen), other_risk) in permutations(
            zip(targets, risks[:, 0], strict=True), 2
        )
        if seen and (other_time > time or (other_time == time and not other_seen))
    ]
    assert ours["concordance"] == pytest.approx(np.mean(credits_))


def test_without_censoring_concordance_follows_kendalls_tau():
    rng = np.random.default_rng(0)
    times = rng.exponential(size=700)
    risks = rng.normal(size=700) - times
    (ours,) = SURVIVAL.figures(
        np.c_[times, np.ones(700)], SURVIVAL.scored(risks[:, None]), np.ones((1, 700))
    )["concordance"]
    assert ours == pytest.approx((1 - stats.kendalltau(times, risks).statistic) / 2)


def test_the_survival_loss_finds_a_known_hazard_ratio_under_censoring():
    rng = np.random.default_rng(0)
    exposed = np.arange(8000) % 2
    event, dropout = rng.exponential(np.exp(-0.7 * exposed)), rng.exponential(0.7, 8000)
    targets = np.c_[np.minimum(event, dropout), event < dropout]
    loss = SURVIVAL.loss(targets, balanced=True)
    best = optimize.minimize(
        lambda risks: loss(torch.tensor(risks[exposed, None]), torch.tensor(targets)).item(), [0, 0]
    ).x
    assert best[1] - best[0] == pytest.approx(0.7, abs=0.08)


def test_kaplan_meier_by_hand():
    targets = np.array([[1, 1], [2, 0], [3, 1], [4, 1], [5, 0], [6, 0], [7, 1], [8, 0]], float)
    split = split_by_risk(targets, -targets[:, 0])
    assert split.groups["higher risk"].free == pytest.approx([3 / 4, 3 / 4, 3 / 8, 0])
    assert split.groups["lower risk"].free == pytest.approx([1, 1, 1 / 2, 1 / 2])
    # The higher group's share of those at risk at its three events, and so its variance.
    shares = np.array([4 / 8, 2 / 6, 1 / 5])
    assert split.log_rank_p == pytest.approx(
        stats.chi2.sf((3 - shares.sum()) ** 2 / (shares * (1 - shares)).sum(), 1)
    )
    assert split_by_risk(targets, np.zeros(8)).log_rank_p is None
