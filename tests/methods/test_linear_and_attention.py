from dataclasses import replace

import numpy as np
import pytest
import torch
from cohorts import WIDTH, bag_of, case_of, cohort_of, planted_features, task_of
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from coverslip.features.case import Case
from coverslip.methods.abmil import Abmil
from coverslip.methods.auto import Auto
from coverslip.methods.base import Needs, Training
from coverslip.methods.batches import Batcher
from coverslip.methods.linear import Linear
from coverslip.methods.loop import Lesson, Schedule, train_network
from coverslip.methods.ridge import ridge_path
from coverslip.methods.sampling import TileSampler
from coverslip.validation.crossval import score_fold


@pytest.mark.parametrize("width", [5, 60])
@pytest.mark.parametrize(
    "patients", [np.arange(25), np.arange(25) ** 2 % 11 % 6], ids=["one", "several"]
)
def test_the_ridge_path_equals_refitting_without_each_patient(width, patients):
    patients = np.unique(patients, return_inverse=True)[1]
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(25, width))
    rows -= rows.mean(axis=0)
    wanted = rows[:, :2] + rng.normal(size=(25, 2))
    weights, scores, curve = ridge_path(rows, wanted, patients)

    ridge = Ridge(alpha=curve.chosen)
    np.testing.assert_allclose(weights.T, ridge.fit(rows, wanted).coef_, atol=1e-9)
    for left_out in range(25):
        rest = patients != patients[left_out]
        refitted = ridge.fit(rows[rest], wanted[rest]).predict(rows[[left_out]])[0]
        np.testing.assert_allclose(
            scores[left_out], refitted - wanted[rest].mean(axis=0), atol=1e-9
        )


@pytest.mark.parametrize(
    "method", [Linear(), Linear(pooling="spread"), Abmil(members=1), Auto(members=1)], ids=type
)
def test_tile_evidence_adds_up_to_the_prediction(method):
    cohort = cohort_of()
    prediction = method.fit(cohort).model.predict(cohort.cases[0])
    np.testing.assert_allclose(prediction.tile_logits.mean(axis=0), prediction.logits, atol=1e-4)


def test_spread_finds_mixed_tissue_where_the_mean_cannot():
    rng = np.random.default_rng(0)
    targets, held = np.arange(160) % 2, np.arange(160) >= 60
    cases = [case_of(rng.normal(0, 1 + 0.3 * target, (30, WIDTH))) for target in targets]
    cohort = replace(cohort_of(), cases=cases, targets=targets)

    def auc(method):
        scores = score_fold(method, cohort, held).scores
        return roc_auc_score(targets[held], [score.output[1] for score in scores])

    assert auc(Linear()) < 0.7
    assert min(auc(Linear(pooling="spread")), auc(Auto(members=1))) > 0.95


def test_a_patients_moments_are_those_of_all_their_tiles():
    tiles = np.random.default_rng(0).normal(np.arange(30)[:, None], 1, (30, WIDTH))
    case = Case("p", (bag_of(tiles[:7]), bag_of(tiles[7:])))
    np.testing.assert_allclose(
        [case.mean, case.deviation], [tiles.mean(0), tiles.std(0)], rtol=1e-5
    )


@pytest.mark.parametrize(
    "method",
    [
        Abmil(
            tiles_per_slide=192, members=2, hidden=32, patience=0, weight_decay=0.01, sharpness=1
        ),
        Auto(members=2),
    ],
    ids=["patient abmil", "auto"],
)
def test_a_few_decisive_tiles_are_found_though_training_samples_the_bag(method):
    """Three tiles in 1,500 decide, and two in three plain samples of 192 would miss them all."""
    rng = np.random.default_rng(0)
    targets = np.arange(100) % 2
    cases = []
    for target in targets:
        features = rng.normal(size=(1500, WIDTH)) + 0.3 * rng.normal(size=WIDTH)
        features[:3, :4] += 4 * target
        cases.append(case_of(features))
    cohort = replace(cohort_of(), cases=cases, targets=targets)
    held = np.arange(100) >= 70
    scores = score_fold(method, cohort, held).scores
    assert roc_auc_score(targets[held], [score.output[1] for score in scores]) >= 0.95
    assert np.mean([set(np.argsort(-s.tile_scores)[:3]) == {0, 1, 2} for s in scores[1::2]]) >= 0.8


def test_the_sampler_keeps_what_drew_attention_and_renews_the_rest():
    case = case_of(planted_features(np.random.default_rng(0), 0, 5000))
    sampler = TileSampler(
        64, Batcher.fit([case], Needs(), two_scales=False), np.random.default_rng(0)
    )
    first = sampler.draw(case)
    sampler.remember([case], [first], np.arange(64.0)[None])
    first, second = first.fine, sampler.draw(case).fine
    assert set(first[-8:]) <= set(second)
    assert len(set(second)) == 64
    assert len(set(first) & set(second)) < 20


def test_training_stops_with_patience_and_returns_to_the_best_epoch():
    network = torch.nn.Linear(1, 1, bias=False)
    inner_losses, weights = iter([5, 3, 4, 4, 1]), []

    def inner_loss(judged):
        weights.append(judged.weight.item())
        return next(inner_losses)

    lesson = Lesson(1, lambda _: [[network.weight.sum()]], inner_loss)
    curve = train_network(network, lesson, Schedule(patience=2), lambda _: None)
    assert (curve.inner, curve.chosen) == ([5, 3, 4, 4], 2)
    assert network.weight.item() == weights[1] != weights[3]


def test_a_two_scale_sample_holds_whole_blocks_and_every_tiles_parent():
    case = case_of(planted_features(np.random.default_rng(0), 0, 96 * 96))
    batcher = Batcher.fit([case], Needs(context=True, coordinates=True), two_scales=True)
    sample = TileSampler(256, batcher, np.random.default_rng(0)).draw(case)
    bags = batcher.batch([case], [sample])
    fine, of_parents = bags.fine.places[0], bags.of_parents(bags.coarse.places)[0]
    assert torch.equal(fine[:, 1:] // 4, of_parents[:, 1:])
    assert (len(fine), len((fine // 8).unique(dim=0))) == (256, 4)
    assert bags.coarse.mask.sum() < case.coarse.tiles


def test_the_defaults_find_a_few_odd_tiles_that_most_samples_would_miss():
    """A plain sample of 512 holds one of the four tiles about half of the time."""

    def case(seed):
        rng = np.random.default_rng(seed)
        features = rng.normal(size=(3000, 256))
        features[rng.choice(3000, 4), :64] += 3 * (seed % 2)
        return Case("patient", (bag_of(features),))

    training = Training([case(seed) for seed in range(60)], np.arange(60) % 2, task_of(), seed=0)
    model = Abmil(members=1, epochs=25).fit(training).model
    scores = [np.diff(model.predict(case(seed)).logits).item() for seed in range(100, 130)]
    assert min(scores[1::2]) > max(scores[::2])
