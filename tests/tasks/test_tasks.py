import numpy as np
import pytest
import torch
from cohorts import task_of
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from coverslip.errors import InputError
from coverslip.tasks.folds import deal
from coverslip.tasks.inference import infer_task


@given(st.integers(0, 999), st.integers(2, 4))
def test_figures_match_scikit_learn_with_weights_and_ties(seed, classes):
    rng = np.random.default_rng(seed)
    targets = rng.permutation(np.arange(30) % classes)
    odds = rng.integers(1, 4, (30, classes))
    outputs, weights = odds / odds.sum(axis=1, keepdims=True), rng.gamma(1, 1, 30)
    called, scored = outputs.argmax(axis=1), [1] if classes == 2 else range(classes)
    weighted = {"sample_weight": weights}
    by_class = {"labels": scored, "average": "macro", "zero_division": 0, **weighted}
    expected = {
        "auc": np.mean(
            [metrics.roc_auc_score(targets == c, outputs[:, c], **weighted) for c in scored]
        ),
        "accuracy": metrics.accuracy_score(targets, called, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(targets, called, **weighted),
        "precision": metrics.precision_score(targets, called, **by_class),
        "recall": metrics.recall_score(targets, called, **by_class),
        "specificity": np.mean(
            [metrics.recall_score(targets != c, called != c, **weighted) for c in scored]
        ),
        "f1": metrics.f1_score(targets, called, **by_class),
    }
    task = task_of(classes)
    figures = task.figures(targets, outputs, weights[None])
    assert {name: values[0] for name, values in figures.items()} == pytest.approx(expected)
    assert np.array_equal(
        task.confusion(targets, outputs), metrics.confusion_matrix(targets, called)
    )


def test_a_rare_class_weighs_more_even_in_a_batch_of_one():
    loss = task_of().loss(np.array([0, 0, 0, 1]), balanced=True)
    common, rare = (loss(torch.zeros(1, 2), torch.tensor([target])).item() for target in (0, 1))
    assert (common, rare) == pytest.approx((np.log(2) * 2 / 3, np.log(2) * 2))


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("1", "0", "1"),
        ("Yes", "No", "Yes"),
        ("high", "not_high", "high"),
        ("tumour", "normal", "tumour"),
        ("LUAD", "LUSC", "LUSC"),
        ("b", "a", "a"),
    ],
)
def test_the_positive_class_is_the_evident_one_else_the_rarer(common, rare, positive):
    assert infer_task("t", [common] * 3 + [rare], None, None).positive == positive


@pytest.mark.parametrize(
    ("labels", "kind", "positive", "message"),
    [
        (["a"], None, None, "only 'a'"),
        ([str(value / 7) for value in range(40)], None, None, "too many to be classes"),
        (["a", "b", "c"], "binary", None, "3 classes"),
        (["a", "b"], None, "c", "no class 'c'"),
    ],
)
def test_labels_that_make_no_task_are_refused(labels, kind, positive, message):
    with pytest.raises(InputError, match=message):
        infer_task("t", labels, kind, positive)


@given(st.lists(st.integers(0, 3), min_size=10, max_size=80), st.integers(2, 10), st.integers(0, 9))
def test_folds_are_even_in_size_and_in_every_class(strata, folds, seed):
    strata = np.array(strata)
    fold_of = deal(strata, folds, seed)
    for members in (fold_of, *(fold_of[strata == stratum] for stratum in set(strata))):
        assert np.ptp(np.bincount(members, minlength=folds)) <= 1
