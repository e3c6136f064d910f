from contextlib import nullcontext

import numpy as np
import pytest
import torch
import torchvision
from safetensors.numpy import load_file, save_file
from safetensors.torch import load_file as load_tensors

from coverslip.errors import InputError
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.slides.drawing import varied_tiles
from coverslip.tile_encoders import precision, stored
from coverslip.tile_encoders.devices import choose_device
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.network import TileNetwork
from coverslip.tile_encoders.openvino_runtime import cpu_has_bfloat16
from coverslip.tile_encoders.precision import choose_precision, cosines
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.tile_encoders.torch_runtime import TorchEncoder
from coverslip.tile_encoders.weights import fetch_weights

RESNET = find_encoder("resnet50")
SPEC = RESNET.spec
QUIET = Reporter(quiet=True)


@pytest.fixture(scope="module")
def tiles():
    return varied_tiles(6, 224, seed=99)


@pytest.fixture(scope="module")
def expected(tiles):
    """From torchvision's own ResNet-50, which shares no code with the encoder."""
    network = torchvision.models.resnet50().eval()
    network.load_state_dict(load_tensors(fetch_weights(SPEC)))
    to_layer3 = torch.nn.Sequential(*list(network.children())[:7])
    images = torch.tensor(tiles).permute(0, 3, 1, 2) / 255
    normalise = torchvision.transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    with torch.no_grad():
        return to_layer3(normalise(images)).mean(dim=(2, 3)).numpy()


@pytest.mark.parametrize("x86", [True, False], ids=["openvino", "torch"])
def test_float32_is_resnet50_to_layer_3(tiles, expected, x86, monkeypatch):
    monkeypatch.setattr(stored, "is_x86", lambda: x86)
    features = StoredEncoder.prepare(RESNET, "float32", QUIET).start("cpu").encode(tiles)
    np.testing.assert_allclose(features, expected, atol=1e-4)


def test_half_precision_is_close(tiles, expected):
    features = TorchEncoder(TileNetwork(SPEC, fetch_weights(SPEC)), "cpu", half=True).encode(
        tiles[:1]
    )
    assert features.dtype == np.float32
    assert cosines(features, expected[:1]) > 0.9999


def test_int8_is_close_but_not_the_same(tiles, expected):
    features = StoredEncoder.prepare(RESNET, "int8", QUIET).start("cpu").encode(tiles)
    assert 0.995 < cosines(features, expected).mean() < 0.9999


@pytest.mark.skipif(not cpu_has_bfloat16(), reason="This CPU has no bfloat16.")
def test_bfloat16_is_close_but_not_the_same(tiles, expected):
    features = StoredEncoder.prepare(RESNET, "bfloat16", QUIET).start("cpu").encode(tiles)
    assert cosines(features, expected).min() > 0.999
    assert np.abs(features - expected).max() > 1e-3


def test_a_tile_has_the_same_features_in_any_batch_and_thread(tiles):
    encoder, rng = (
        StoredEncoder.prepare(RESNET, "int8", QUIET).start("cpu"),
        np.random.default_rng(0),
    )
    alone = np.concatenate([encoder.encode(tile[None]) for tile in tiles])
    batches = [rng.integers(len(tiles), size=size) for size in rng.integers(1, 12, size=10)]
    together = list(in_threads(encoder.encode, (tiles[rows] for rows in batches)))
    assert np.array_equal(np.concatenate(together), alone[np.concatenate(batches)])


@pytest.mark.parametrize(
    ("device", "x86", "chosen"),
    [("cpu", True, "int8"), ("cpu", False, "float32"), ("cuda", True, "float16")],
)
def test_auto_takes_the_fastest_precision(tiles, monkeypatch, device, x86, chosen):
    monkeypatch.setattr(precision, "is_x86", lambda: x86)
    encoder = choose_precision(RESNET, "auto", device, lambda: [tiles], QUIET)
    assert encoder.identity.precision == chosen


def test_auto_leaves_int8_where_it_strays(monkeypatch):
    monkeypatch.setattr(precision, "is_x86", lambda: True)
    unlike_tissue = 255 * np.random.default_rng(0).integers(0, 2, (2, 224, 224, 3), np.uint8)
    encoder = choose_precision(RESNET, "auto", "cpu", lambda: [unlike_tissue], QUIET)
    assert encoder.identity.precision in {"float32", "bfloat16" if cpu_has_bfloat16() else ""}


def test_an_encoder_that_computes_other_numbers_here_is_refused(tmp_path):
    copy = StoredEncoder.prepare(RESNET, "int8", QUIET).copy_to(tmp_path / "encoder")
    exact = StoredEncoder.prepare(RESNET, "float32", QUIET)
    save_file(load_file(exact.folder / "probe.safetensors"), copy.folder / "probe.safetensors")
    with pytest.raises(InputError, match="off the features stored with it"):
        copy.start("cpu")


@pytest.mark.parametrize("device", ["cuda:99", "gpu"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(InputError, match=device):
        choose_device(device)


@pytest.mark.parametrize(("fitting", "sizes"), [(3, [6, 3, 3, 3, 3]), (0, [6, 3, 1])])
def test_a_device_that_runs_out_of_memory_gets_smaller_batches(tiles, fitting, sizes):
    class Cramped(torch.nn.Module):
        def forward(self, batch):
            seen.append(len(batch))
            if len(batch) > fitting:
                raise torch.OutOfMemoryError
            return batch[:, 0, 0].float()

    seen, encoder = [], TorchEncoder(Cramped(), "cpu", half=False)
    with nullcontext() if fitting else pytest.raises(InputError, match="too little free memory"):
        for _ in range(2):
            assert np.array_equal(encoder.encode(tiles), tiles[:, 0, 0])
    assert seen == sizes
