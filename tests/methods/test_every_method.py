"""What holds for every registered method, the rules of evidence first."""

from dataclasses import replace

import numpy as np
import pytest
from cohorts import NARROW_TILE_NETWORKS, WIDTH, case_of, cohort_of, graded_cohort, narrow
from sklearn.metrics import roc_auc_score

from coverslip.cohort.question import Question
from coverslip.features.identity import FeatureKind
from coverslip.methods.registry import METHODS
from coverslip.tasks.folds import deal
from coverslip.validation.crossval import cross_validate, score_fold
from coverslip.validation.familiarity import Familiarity
from coverslip.validation.score import together
from coverslip.validation.scoring import Predictor
from coverslip.workflows.saved_model import SavedModel, Terms

SMALL = {
    "hidden": 16,
    "heads": 2,
    "landmarks": 8,
    "members": 1,
    "epochs": 20,
    "learning_rate": 0.005,
    "tiles_per_slide": 16,
}
BRIEF = {"epochs": 1}


def small(name, **settings):
    kind = METHODS[name]
    own = narrow(name, epochs=4, tiles_per_slide=4) if name in NARROW_TILE_NETWORKS else SMALL
    return kind(**{key: v for key, v in (own | settings).items() if key in kind.model_fields})


def outputs_of(held_out):
    return together(held_out.scores).outputs


def answers_of(held_out):
    """All that is reported of each case, as a row."""
    return np.array(
        [
            np.hstack([s.output, s.call, s.sureness, () if s.plausible is None else s.plausible])
            for s in held_out.scores
        ]
    )


@pytest.fixture(scope="module", params=METHODS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(name):
    cohort, method = cohort_of(), small(name, members=2, **BRIEF)
    return Predictor.of(method, method.fit(cohort), cohort, 0.8), cohort


def test_a_folds_labels_do_not_touch_its_predictions(name):
    cohort, method = cohort_of(), small(name, **BRIEF)
    fold_of = deal(cohort.targets, 3, seed=0)
    held = fold_of == 1
    relabelled = replace(cohort, targets=np.where(held, 1, cohort.targets))
    before, after = (answers_of(cross_validate(method, c, fold_of)) for c in (cohort, relabelled))
    assert np.array_equal(before[held], after[held])
    assert not np.array_equal(before[~held], after[~held])


def test_a_patients_tiles_do_not_touch_the_rest_of_their_fold(name):
    cohort, method = cohort_of(), small(name, **BRIEF)
    fold_of = deal(cohort.targets, 3, seed=0)
    changed, *rest = np.flatnonzero(fold_of == 1)
    cases = list(cohort.cases)
    cases[changed] = case_of(np.random.default_rng(1).normal(5, 9, (77, WIDTH)))
    altered = replace(cohort, cases=cases)
    before, after = (answers_of(cross_validate(method, c, fold_of)) for c in (cohort, altered))
    assert np.array_equal(before[rest], after[rest])
    assert not np.array_equal(before[changed], after[changed])


@pytest.mark.parametrize("classes", [2, 3])
def test_a_planted_signal_is_learnt(name, classes):
    cohort = cohort_of(patients=120, classes=classes, signal=5)
    held = np.arange(120) >= 72
    outputs = outputs_of(score_fold(small(name, tiles_per_slide=12), cohort, held))
    assert np.mean(outputs.argmax(axis=1) == cohort.targets[held]) >= 0.85


def test_shuffled_labels_score_at_chance(name):
    """Each patient is easy to recognise, so any leak would show as skill."""
    rng = np.random.default_rng(0)
    cases = [case_of(rng.normal(size=(6, WIDTH)) + 3 * rng.normal(size=WIDTH)) for _ in range(240)]
    cohort = replace(cohort_of(), cases=cases, targets=rng.permutation(np.arange(240) % 2))
    held_out = cross_validate(small(name, epochs=3), cohort, deal(cohort.targets, 3, seed=0))
    assert roc_auc_score(cohort.targets, outputs_of(held_out)[:, 1]) == pytest.approx(0.5, abs=0.11)


def test_the_same_seed_gives_the_same_model(fitted):
    predictor, cohort = fitted
    model, again = predictor.model, predictor.method.fit(cohort).model.state()
    assert all(np.array_equal(values, again[key]) for key, values in model.state().items())


def test_a_saved_model_predicts_the_same(fitted, tmp_path):
    predictor, cohort = fitted
    kind = FeatureKind(width=WIDTH, identity=None)
    terms = Terms(question=Question(target="label"), task=cohort.task, features=kind)
    SavedModel(terms, {"m": predictor}, Familiarity.fit(cohort.cases)).save(tmp_path)
    loaded = SavedModel.load(tmp_path)
    for case in cohort.cases[:4]:
        np.testing.assert_equal(
            loaded.predictors["m"].score(case).state(), predictor.score(case).state()
        )


def test_the_order_of_a_files_rows_does_not_matter(fitted):
    predictor, cohort = fitted
    case = cohort.cases[0]
    order = np.random.default_rng(0).permutation(case.tiles)
    shuffled = case_of(case.features()[order], coords=case.bags[0].layout.coords[order])
    before, after = map(predictor.score, (case, shuffled))
    assert np.array_equal(after.output, before.output)
    assert np.array_equal(after.tile_scores, before.tile_scores)
    assert np.array_equal(order[shuffled.bags[0].rows], np.arange(case.tiles))


def test_bags_of_one_tile_are_learnt_from_and_scored(name):
    cohort = cohort_of(patients=12)
    cohort = replace(cohort, cases=[case_of(case.features()[:1]) for case in cohort.cases])
    score = score_fold(small(name, **BRIEF), cohort, np.arange(12) == 0).scores[0]
    assert score.output.sum() == pytest.approx(1)
    assert np.isfinite(score.tile_scores).tolist() == [True]


def test_progress_adds_up_to_one(name):
    steps = []
    small(name, members=2, patience=1, epochs=6).fit(
        replace(cohort_of(patients=16), advance=steps.append)
    )
    assert sum(steps) == pytest.approx(1)


@pytest.mark.parametrize(
    ("kind", "least"), [("ordinal", 0.6), ("regression", 0.7), ("survival", 0.68)]
)
def test_every_further_task_is_learnt(name, kind, least):
    cohort, held = graded_cohort(kind, 120), np.arange(120) >= 80
    scored = together(score_fold(small(name, tiles_per_slide=8), cohort, held).scores)
    figures = cohort.task.figures(cohort.targets[held], scored, np.ones((1, 40)))
    assert figures[cohort.task.headline] >= least


@pytest.mark.parametrize("kind", ["ordinal", "regression", "survival"])
def test_held_out_labels_touch_no_scale_or_hazard(name, kind):
    cohort, held = graded_cohort(kind, 24), np.arange(24) >= 20
    targets = cohort.targets.copy()
    targets[held] = targets.max(axis=0) * (1 if kind == "ordinal" else 50)
    relabelled = replace(cohort, targets=targets).with_fitted_task()
    before, after = (
        answers_of(score_fold(small(name, **BRIEF), c, held)) for c in (cohort, relabelled)
    )
    assert np.array_equal(before, after)
