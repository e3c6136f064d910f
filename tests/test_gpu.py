from dataclasses import replace

import h5py
import numpy as np
import pytest
import torch
from cohorts import cohort_of, narrow, write_slide
from safetensors.numpy import load_file

import coverslip
from coverslip.jobs import in_threads
from coverslip.methods import loop
from coverslip.methods.registry import METHODS
from coverslip.progress import Reporter
from coverslip.slides.drawing import varied_tiles
from coverslip.tile_encoders import stored
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.precision import cosines
from coverslip.tile_encoders.stored import StoredEncoder

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU.")

TILES = varied_tiles(8, 224, seed=7)
NETWORKS = ["fca-former", "rca-msag", "secanet"]


@pytest.fixture(autouse=True)
def cpu_runs_torch(monkeypatch):
    """The CPU is the reference here, and need not be quick."""
    monkeypatch.setattr(stored, "is_x86", lambda: False)


def resnet(precision, device):
    return StoredEncoder.prepare(find_encoder("resnet50"), precision, Reporter()).start(device)


def features_in(result):
    with h5py.File(next(result.folders[0].glob("*.h5"))) as file:
        return file["features"][:], file["coords"][:]


def same(first, second):
    return all(np.array_equal(values, second[name]) for name, values in first.items())


def test_float32_is_the_cpus():
    found, expected = (resnet("float32", device).encode(TILES) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_tile_has_the_same_features_in_any_batch_and_thread():
    encoder, rng = resnet("float16", "cuda"), np.random.default_rng(0)
    alone = np.concatenate([encoder.encode(tile[None]) for tile in TILES])
    batches = [rng.integers(len(TILES), size=size) for size in rng.integers(1, 150, size=30)]
    together = list(in_threads(encoder.encode, (TILES[rows] for rows in batches)))
    assert np.array_equal(np.concatenate(together), alone[np.concatenate(batches)])


def test_little_memory_gives_the_same_features():
    expected, encoder = resnet("float32", "cpu").encode(TILES), resnet("float32", "cuda")
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 120e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    refusals = torch.cuda.memory_stats()["num_ooms"]
    try:
        found = encoder.encode(np.tile(TILES, (16, 1, 1, 1)))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > refusals
    np.testing.assert_allclose(found, np.tile(expected, (16, 1)), atol=1e-5)


def test_embed_takes_the_gpu_and_float16_by_itself(tmp_path, capsys):
    write_slide(tmp_path / "a.tif", shape=(3000, 3000))
    found, coords = features_in(coverslip.embed(tmp_path / "a.tif", out=tmp_path / "gpu"))
    assert "Using float16" in capsys.readouterr().out
    on_cpu = coverslip.embed(tmp_path / "a.tif", out=tmp_path / "cpu", device="cpu")
    expected, expected_coords = features_in(on_cpu)
    assert np.array_equal(coords, expected_coords)
    assert cosines(found, expected).min() > 0.9999


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_predicts_on_the_cpu_what_it_did_on_the_gpu(name):
    cohort, method = replace(cohort_of(12), device="cuda"), METHODS[name](**narrow(name, epochs=2))
    model, case = method.fit(cohort).model, cohort.cases[0]
    restored = method.restore(model.state(), cohort.task)
    expected = restored.predict(case).tile_logits
    assert expected.std(axis=0).min() > 1e-3
    np.testing.assert_allclose(model.predict(case).tile_logits, expected, atol=2e-3)


@pytest.mark.parametrize("name", NETWORKS)
def test_an_interrupted_fit_ends_with_the_same_weights(name, tmp_path, monkeypatch):
    cohort = replace(cohort_of(12), device="cuda")
    budget = {"epochs": 3, "tiles_per_slide": 8, "input_size": 224, "dropout": 0.2}
    method = METHODS[name](**budget, pretrained=False, compiled=False)
    callers_state, unbroken = torch.cuda.get_rng_state(), method.fit(cohort).model.state()
    assert torch.equal(torch.cuda.get_rng_state(), callers_state)
    epochs, real_add = [], loop._History.add

    def add(*arguments):
        epochs.append(1)
        if len(epochs) == 2:
            raise KeyboardInterrupt
        real_add(*arguments)

    monkeypatch.setattr(loop._History, "add", add)
    with pytest.raises(KeyboardInterrupt):
        method.fit(replace(cohort, checkpoints=tmp_path))
    assert same(unbroken, method.fit(replace(cohort, checkpoints=tmp_path)).model.state())


def test_pretraining_learns_and_repeats(slide_cohort, tmp_path):
    settings = {"epochs": 12, "tiles": 48, "batch_size": 16, "view_size": 96}
    options = {"backbone": "resnet50", "settings": settings}
    first, second = (
        coverslip.pretrain(slide_cohort / "slides", out=tmp_path / name, **options) for name in "ab"
    )
    assert first.loss_after < first.loss_before - 0.1
    assert same(*(load_file(one.folder / "weights.safetensors") for one in (first, second)))


def test_a_run_of_every_kind_of_method_predicts_alike_on_a_cpu(slide_cohort, tmp_path):
    settings = {f"secanet.{key}": value for key, value in narrow("secanet", epochs=2).items()}
    settings |= {"context-fusion.pretrain_epochs": 1, "context-fusion.epochs": 2}
    slides, methods = slide_cohort / "slides", ["linear", "secanet", "context-fusion"]
    run = coverslip.train(
        slides,
        slide_cohort / "labels.csv",
        target="grade",
        out=tmp_path / "run",
        method=methods,
        settings=settings,
        folds=2,
    )
    assert run.metrics.methods["linear"]["auc"].value > 0.9
    on_gpu, on_cpu = (
        coverslip.predict(run.folder, slides, out=tmp_path / device, device=device).predictions
        for device in ("cuda", "cpu")
    )
    assert set(on_gpu["method"]) == set(methods)
    np.testing.assert_allclose(on_gpu["p_high"], on_cpu["p_high"], atol=0.02)
