"""Each paper's mechanism, on a cohort that is drawn so that only that mechanism can succeed."""

import numpy as np
import pytest
from cohorts import WIDTH, case_of, task_of
from sklearn.metrics import roc_auc_score

from coverslip.methods.abmil import Abmil
from coverslip.methods.base import Training
from coverslip.methods.context_fusion import ContextFusion
from coverslip.methods.mcbat import Mcbat
from coverslip.validation.crossval import score_fold

NARROW = {"hidden": 32, "members": 1, "learning_rate": 3e-3, "epochs": 30}


def held_out(method, cases, targets):
    """The AUC and the scores of the last third of the patients."""
    held = np.arange(len(cases)) >= 2 * len(cases) // 3
    scores = score_fold(method, Training(cases, targets, task_of(), seed=0), held).scores
    return roc_auc_score(targets[held], [score.output[1] for score in scores]), scores


@pytest.mark.parametrize("kind", [Mcbat, ContextFusion])
def test_a_label_that_needs_both_scales_is_found_only_with_both(kind):
    """A patient is positive when exactly one of the scales has the mark."""
    rng = np.random.default_rng(0)
    marks = rng.integers(0, 2, (300, 2))
    cases = []
    for in_fine, in_coarse in marks:
        fine, coarse = rng.normal(size=(64, WIDTH)), rng.normal(size=(4, WIDTH))
        fine[:, :4] += 3 * in_fine
        coarse[:, 4:8] += 3 * in_coarse
        cases.append(case_of(fine, coarse=coarse))
    both, fine, coarse = (
        held_out(kind(scales=scales, **NARROW), cases, marks[:, 0] ^ marks[:, 1])[0]
        for scales in ("both", "fine", "coarse")
    )
    assert both > 0.95
    assert max(fine, coarse) < 0.65


def test_context_fusion_finds_an_arrangement_that_attention_cannot():
    """Each patient has 16 marked tiles, in one patch or spread out. The parents are noise."""
    rng = np.random.default_rng(0)
    targets, cases = np.arange(240) % 2, []
    for target in targets:
        marked = np.zeros((12, 12), bool)
        step = 1 if target else 2
        top, left = rng.integers(0, 12 - 3 * step, 2)
        marked[top::step, left::step][:4, :4] = True
        fine = rng.normal(size=(144, WIDTH))
        fine[marked.ravel(), :4] += 3
        cases.append(case_of(fine, coarse=rng.normal(size=(9, WIDTH))))
    assert held_out(ContextFusion(patience=0, **NARROW), cases, targets)[0] > 0.95
    assert held_out(Abmil(patience=0, **NARROW), cases, targets)[0] < 0.65


def test_mcbats_top_8_are_the_tiles_that_carry_the_label():
    rng = np.random.default_rng(0)
    targets, cases, carriers = np.arange(120) % 2, [], []
    for target in targets:
        fine = rng.normal(size=(256, WIDTH))
        carriers.append(rng.choice(256, 8, replace=False))
        fine[carriers[-1], 4 * target : 4 * target + 4] += 4
        cases.append(case_of(fine, coarse=rng.normal(size=(16, WIDTH))))
    auc, scores = held_out(Mcbat(**NARROW), cases, targets)
    tops = [np.argsort(-score.tile_scores)[:8] for score in scores]
    assert auc > 0.95
    assert np.mean([np.isin(*pair) for pair in zip(tops, carriers[80:], strict=True)]) > 0.95
