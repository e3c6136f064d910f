from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from cohorts import WIDTH, PaintedTiles, case_of, cohort_of, narrow, task_of
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from coverslip.methods import loop
from coverslip.methods.augmentation import augmented
from coverslip.methods.base import Training
from coverslip.methods.loop import Schedule, make_optimiser, take_step
from coverslip.methods.registry import METHODS
from coverslip.slides.drawing import Nuclei, Stain, draw_tissue
from coverslip.validation.crossval import score_fold

SIDE = 96


def method_of(name="secanet", **settings):
    return METHODS[name](**narrow(name, **settings))


@pytest.fixture(scope="module")
def drawn_cohort():
    """Positive patients' tiles have large, dark nuclei in one quarter. Those quarters are given."""
    rng = np.random.default_rng(0)
    targets, cases, quarters = np.arange(60) % 2, [], []
    everywhere = np.ones((SIDE, SIDE), bool)
    for target in targets:
        stain, tiles, planted = Stain.varied(rng, 0.3), [], np.zeros((6, SIDE, SIDE), bool)
        for quarter in planted:
            top, left = rng.integers(0, 2, 2) * SIDE // 2
            quarter[top : top + SIDE // 2, left : left + SIDE // 2] = True
            populations = [(Nuclei(8, radius=3), everywhere)]
            populations += [(Nuclei(40, radius=5, darkness=2), quarter)] * target
            tiles.append(draw_tissue(rng, everywhere, populations, stain, gaps=0))
        cases.append(case_of(np.zeros((6, WIDTH)), pixels=tiles))
        quarters.append(planted)
    return Training(cases, targets, task_of(), seed=0), quarters


@pytest.mark.parametrize("name", ["fca-former", "rca-msag", "secanet"])
def test_planted_nuclei_are_learnt_and_grad_cam_marks_them(drawn_cohort, name):
    cohort, quarters = drawn_cohort
    method = method_of(
        name, input_size=SIDE, epochs=8, tiles_per_slide=6, batch_size=16, mixed_precision=True
    )
    scores = score_fold(method, cohort, np.arange(60) >= 40).scores
    assert roc_auc_score(cohort.targets[40:], [score.output[1] for score in scores]) >= 0.95
    peaks_inside = [
        planted[row].flat[cv2.resize(heat, (SIDE, SIDE)).argmax()]
        for score, planted in zip(scores[1::2], quarters[41::2], strict=True)
        for row, heat in zip(score.focus, score.grad_cam, strict=True)
    ]
    assert np.mean(peaks_inside) >= 0.8


@pytest.mark.parametrize("name", ["fca-former", "rca-msag", "secanet"])
def test_openvino_predicts_what_torch_does(name):
    cohort, method = cohort_of(12), method_of(name, epochs=2, input_size=64)
    model = method.fit(cohort).model
    compiled = method.model_copy(update={"compiled": True}).restore(model.state(), cohort.task)
    expected = model.predict(cohort.cases[0]).tile_logits
    assert expected.std(axis=0).min() > 1e-3
    np.testing.assert_allclose(compiled.predict(cohort.cases[0]).tile_logits, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"tiles_per_slide": 6}, [6, 6, 6]),
        ({"tiles_per_slide": 0}, [10, 10, 10]),
        ({"tiles_per_slide": 6, "equal_patients": False}, [2, 6, 6]),
        ({"tiles_per_slide": 0, "equal_patients": False}, [2, 8, 20]),
    ],
)
def test_an_epoch_draws_each_patients_share_and_repeats_no_tile_needlessly(settings, expected):
    cases = [case_of(np.zeros((tiles, WIDTH))) for tiles in (2, 8, 20)]
    owners, numbers = method_of(**settings)._draw(cases, np.random.default_rng(0))
    assert np.bincount(owners).tolist() == expected
    assert np.array_equal(owners, np.repeat([0, 1, 2], [2, 8, 20])[numbers])
    assert len(set(numbers)) == np.minimum(expected, [2, 8, 20]).sum()


def test_only_training_patients_tiles_are_read_in_a_fit(monkeypatch):
    cohort, read, real = cohort_of(12), Counter(), PaintedTiles.read

    def recording(self, source, grid):
        read[id(source)] += 1
        return real(self, source, grid)

    monkeypatch.setattr(PaintedTiles, "read", recording)
    method_of(epochs=1).fit(cohort.only(np.arange(12) < 10))
    assert set(read) == {id(case.sources[0]) for case in cohort.cases[:10]}


def test_an_interrupted_fit_ends_with_the_same_weights(tmp_path, monkeypatch):
    cohort, method = cohort_of(12), method_of("rca-msag", epochs=3, tiles_per_slide=8)
    unbroken = method.fit(cohort).model.state()
    epochs, real_add = [], loop._History.add

    def add(*arguments):
        epochs.append(1)
        if len(epochs) == 2:
            raise KeyboardInterrupt
        real_add(*arguments)

    monkeypatch.setattr(loop._History, "add", add)
    with pytest.raises(KeyboardInterrupt):
        method.fit(replace(cohort, checkpoints=tmp_path))
    resumed = method.fit(replace(cohort, checkpoints=tmp_path)).model.state()
    assert len(epochs) == 2 + 2
    assert all(np.array_equal(values, resumed[name]) for name, values in unbroken.items())


def test_a_mean_and_a_majority_can_disagree():
    task, tiles = task_of(), np.log([[0.6, 0.4], [0.6, 0.4], [0.01, 0.99]])
    assert task.outputs(task.pool(tiles, "mean")) == pytest.approx([1.21 / 3, 1.79 / 3])
    assert task.outputs(task.pool(tiles, "majority")).argmax() == 0
    assert task.outputs(task.pool(tiles[1:], "majority")).argmax() == 1


def test_the_rate_warms_up_and_falls():
    steps = Schedule(learning_rate=1, epochs=100, decay="steps")
    assert [steps.rate_at(step, 2) for step in (0, 59, 60, 199)] == pytest.approx(
        [1, 1, 0.1, 0.001]
    )
    cosine = Schedule(learning_rate=1, epochs=4, warmup_epochs=1, decay="cosine")
    assert [cosine.rate_at(step, 10) for step in (0, 20, 40)] == pytest.approx([0.1, 0.5, 0])


def test_a_batch_in_parts_is_one_step_and_new_layers_take_a_longer_one():
    layer = torch.nn.Linear(1, 1)
    layer.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.ones(1)})
    schedule = Schedule(optimiser="sgd", weight_decay=0)
    optimiser = make_optimiser(layer, schedule, lambda name: 10 if name == "bias" else 1)
    loss = take_step(optimiser, (layer(torch.tensor([x])).sum() for x in (2.0, 3.0)), rate=0.1)
    assert (loss, layer.weight.item(), layer.bias.item()) == pytest.approx((7, 0.5, -1))


@given(st.integers(0, 999))
def test_flips_and_turns_keep_every_pixel_and_nothing_changes_the_cached_tile(seed):
    rng = np.random.default_rng(seed)
    tile = rng.integers(0, 256, (32, 32, 3), np.uint8)
    original, turned = tile.copy(), augmented(tile, ("flip", "rotate"), 32, rng)
    assert any(np.array_equal(turned, np.rot90(t, k)) for t in (tile, tile[::-1]) for k in range(4))
    assert (augmented(tile, ("erase",), 32, rng) != tile).any(axis=2).mean() < 0.3
    assert augmented(tile, ("zoom",), 24, rng).shape == (24, 24, 3)
    assert np.array_equal(tile, original)
