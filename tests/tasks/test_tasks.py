import numpy as np
import pytest
import torch
from cohorts import task_of
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from coverslip.cohort.question import Label, Question
from coverslip.errors import InputError
from coverslip.tasks.folds import deal
from coverslip.tasks.inference import infer_task


def inferred(labels, target="t", **asked):
    return infer_task(Question(target=target, **asked), [Label(label) for label in labels])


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
    figures = task.figures(targets, task.scored(outputs), weights[None])
    assert {name: values[0] for name, values in figures.items()} == pytest.approx(expected)
    assert np.array_equal(
        task.confusion(targets, task.scored(outputs)), metrics.confusion_matrix(targets, called)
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
    assert inferred([common] * 3 + [rare]).positive == positive


@pytest.mark.parametrize(
    ("labels", "kind", "positive", "message"),
    [
        (["a"], None, None, "only 'a'"),
        ([f"case {value}" for value in range(40)], None, None, "too many to be classes"),
        (["a", "b", "c"], "binary", None, "3 classes"),
        (["a", "b", "c"], "ordinal", None, "not evident"),
        (["a", "b"], None, "c", "no class 'c'"),
    ],
)
def test_labels_that_make_no_task_are_refused(labels, kind, positive, message):
    with pytest.raises(InputError, match=message):
        inferred(labels, task=kind, positive=positive)


@given(st.lists(st.integers(0, 3), min_size=10, max_size=80), st.integers(2, 10), st.integers(0, 9))
def test_folds_are_even_in_size_and_in_every_class(strata, folds, seed):
    strata = np.array(strata)
    fold_of = deal(strata, folds, seed)
    for members in (fold_of, *(fold_of[strata == stratum] for stratum in set(strata))):
        assert np.ptp(np.bincount(members, minlength=folds)) <= 1


@pytest.mark.parametrize(
    ("target", "in_order"),
    [
        ("t", ["G1", "G2", "G10"]),
        ("t", ["normal", "ISUP 1", "ISUP 2"]),
        ("t", ["Stage I", "Stage IIA", "Stage IIB", "Stage III", "Stage IV"]),
        ("t", ["T1", "T2a", "T2b"]),
        ("t", ["low", "mid", "high"]),
        ("t", ["well differentiated", "moderately differentiated", "poorly differentiated"]),
        ("t", ["高分化", "中分化", "低分化"]),
        ("分级", ["Ⅰ级", "Ⅱ级", "Ⅳ级"]),
        ("Gleason", ["6", "7", "10"]),
        ("HER2 score", ["0", "1+", "2+", "3+"]),
    ],
)
def test_grades_are_known_by_their_names(target, in_order):
    task = inferred(in_order[::-1] * 3, target)
    assert (task.kind, list(task.classes)) == ("ordinal", in_order)


@pytest.mark.parametrize(
    ("labels", "asked", "kind"),
    [
        (["0", "1", "2"], {}, "multiclass"),
        (["type 1", "type 2", "type 3"], {}, "multiclass"),
        (["G1", "G2", "other"], {}, "multiclass"),
        (["G1", "G2", "G3"], {"task": "multiclass"}, "multiclass"),
        (["0", "1", "2"], {"task": "ordinal"}, "ordinal"),
        (["c", "a", "b"], {"order": "B, c,a"}, "ordinal"),
        (["0", "1", "2"], {"task": "regression"}, "regression"),
        (["0.5", "1", "2"], {}, "regression"),
        (list(map(str, range(40, 70))), {}, "regression"),
    ],
)
def test_an_order_or_a_measure_is_assumed_only_without_doubt(labels, asked, kind):
    assert inferred(labels * 3, **asked).kind == kind


@given(st.integers(0, 999))
def test_a_patients_slides_share_a_fold(seed):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.r_[np.arange(20), rng.integers(0, 20, 30)])
    fold_of = deal(rng.integers(0, 3, 50), 4, seed, patients)
    assert len(set(zip(patients, fold_of, strict=True))) == 20
    assert [len(set(patients[fold_of == fold])) for fold in range(4)] == [5] * 4
