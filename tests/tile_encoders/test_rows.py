import json
import os
import pickle

import httpx2
import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import transformers
from cohorts import Trap, write_slide
from huggingface_hub.errors import GatedRepoError

import coverslip
from coverslip.progress import Reporter
from coverslip.slides.drawing import varied_tiles
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.network import TileNetwork
from coverslip.tile_encoders.pointwise import make_pointwise
from coverslip.tile_encoders.precision import cosines
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.tile_encoders.table import ENCODERS

TILES = varied_tiles(2, 224, seed=5)
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def images(mean, std):
    return (
        (torch.tensor(TILES) / 255 - torch.tensor(mean)).div(torch.tensor(std)).permute(0, 3, 1, 2)
    )


@pytest.mark.parametrize("name", ENCODERS)
def test_every_row_builds_at_its_stated_width_and_size(name):
    """The weights take up to 4.5 GB, so only the stress run gives them values."""
    row = ENCODERS[name]
    with torch.device("cpu" if "COVERSLIP_STRESS" in os.environ else "meta"), torch.no_grad():
        network = TileNetwork(row.spec, None)
        side = row.spec.input_size
        assert network(torch.zeros(1, side, side, 3)).shape == (1, row.spec.width)
    assert round(sum(p.numel() for p in network.parameters()) / 1e6) == row.million_parameters


def test_virchow2_leaves_its_registers_out_of_the_mean(tmp_path):
    spec, small = ENCODERS["virchow2"].spec, {"depth": 1, "embed_dim": 160, "num_heads": 2}
    reference = timm.create_model(
        "vit_huge_patch14_224",
        **small,
        reg_tokens=4,
        mlp_ratio=5.3375,
        init_values=1,
        mlp_layer=timm.layers.SwiGLUPacked,
        act_layer=torch.nn.SiLU,
        num_classes=0,
    )
    torch.save(reference.state_dict(), tmp_path / "pytorch_model.bin")
    spec = spec.model_copy(update={"arguments": (*spec.arguments, *small.items())})
    with torch.no_grad():
        tokens = reference.forward_features(images(spec.mean, spec.std))
        found = TileNetwork(spec, tmp_path / "pytorch_model.bin")(torch.tensor(TILES))
    expected = torch.cat([tokens[:, 0], tokens[:, 5:].mean(dim=1)], dim=1)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_a_margin_is_cut_from_each_side():
    spec = ENCODERS["prov-gigapath"].spec
    small = (("depth", 1), ("embed_dim", 24), ("num_heads", 2))
    network = TileNetwork(spec.model_copy(update={"arguments": spec.arguments + small}), None)
    tiles = torch.full((3, 256, 256, 3), 200)
    tiles[1, :16] = tiles[1, :, 240:] = tiles[2, 16] = 0
    plain, outside, inside = network(tiles)
    assert torch.equal(plain, outside)
    assert not torch.equal(plain, inside)


def saved_transformer(folder, kind="dinov2"):
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **SMALL))
    model.eval().save_pretrained(folder)
    colours = {"image_mean": [0.5] * 3, "image_std": [0.25] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(colours))
    return model


@pytest.mark.parametrize("kind", ["vit", "dinov2"])
def test_a_folder_of_transformers_gives_its_class_token(tmp_path, kind):
    model = saved_transformer(tmp_path, kind)
    origin = find_encoder(str(tmp_path))
    with torch.no_grad():
        expected = model(images([0.5] * 3, [0.25] * 3)).last_hidden_state[:, 0]
        found = TileNetwork(origin.spec, origin.weights)(torch.tensor(TILES))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


def test_a_row_takes_its_own_files_from_a_folder(tmp_path):
    saved_transformer(tmp_path)
    origin = find_encoder(f"midnight:{tmp_path}")
    assert origin.spec.mean == origin.spec.std == (0.5, 0.5, 0.5)
    assert TileNetwork(origin.spec, origin.weights)(torch.tensor(TILES)).shape == (2, 2 * 32)


def test_a_folder_of_timm_works_after_it_is_gone(tmp_path, monkeypatch):
    model = timm.create_model("test_vit", num_classes=0).eval()
    timm.models.save_for_hf(model, tmp_path / "net", safe_serialization=False)
    monkeypatch.setenv("COVERSLIP_CACHE", str(tmp_path / "cache"))
    stored = StoredEncoder.prepare(find_encoder(str(tmp_path / "net")), "float32", Reporter())
    (tmp_path / "net/pytorch_model.bin").unlink()
    config, small = model.pretrained_cfg, TILES[:, :160, :160].copy()
    with torch.no_grad():
        expected = model(images(config["mean"], config["std"])[..., :160, :160])
    np.testing.assert_allclose(stored.start("cpu").encode(small), expected, atol=1e-3)


def test_missing_weights_are_not_filled_with_noise(tmp_path):
    saved_transformer(tmp_path)
    state = safetensors.torch.load_file(file := tmp_path / "model.safetensors")
    safetensors.torch.save_file({k: v.clone() for k, v in state.items() if ".1." not in k}, file)
    origin = find_encoder(str(tmp_path))
    with pytest.raises(coverslip.InputError, match="do not fit"):
        TileNetwork(origin.spec, origin.weights)


def test_no_code_in_a_folder_is_run(tmp_path):
    saved_transformer(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "pytorch_model.bin").write_bytes(pickle.dumps(Trap(tmp_path / "ran"), 2))
    origin = find_encoder(str(tmp_path))
    with pytest.raises(coverslip.InputError, match="more than plain tensors"):
        TileNetwork(origin.spec, origin.weights)
    assert not (tmp_path / "ran").exists()
    config = json.loads((tmp_path / "config.json").read_text()) | {"auto_map": {"AutoModel": "a.B"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(coverslip.InputError, match="never run"):
        find_encoder(str(tmp_path))


def test_a_gated_encoder_says_how_to_get_access_before_any_work(tmp_path, monkeypatch):
    def refuse(*_):
        request = httpx2.Request("GET", "http://localhost")
        raise GatedRepoError("gated", response=httpx2.Response(401, request=request))

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    write_slide(tmp_path / "a.tif")
    with pytest.raises(coverslip.InputError, match=r"huggingface.co/MahmoodLab/UNI, .* auth login"):
        coverslip.embed(tmp_path / "a.tif", out=tmp_path / "out", encoder="UNI")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["test_vit", "test_convnext"])
def test_pointwise_layers_compute_the_same(name):
    spec = ENCODERS["dinov2-small"].spec.model_copy(update={"architecture": name})
    network, tiles = TileNetwork(spec, None), torch.tensor(TILES)
    expected = network(tiles)
    make_pointwise(network, TILES[:1])
    assert not any(isinstance(layer, torch.nn.Linear) for layer in network.modules())
    assert cosines(network(tiles).detach().numpy(), expected.detach().numpy()).min() > 0.99999


def test_the_list_has_each_width_licence_and_access():
    (line,) = [line for line in repr(coverslip.encoders()).splitlines() if line.startswith("uni ")]
    assert line.split() == "uni histology 1,024 303 M gated CC BY-NC-ND 4.0".split()  # noqa: SIM905


def test_fetching_names_the_folders_to_copy():
    weights, cache = coverslip.encoders(fetch="resnet50").folders
    assert list(weights.rglob("model.safetensors"))
    assert list(cache.rglob("float32/encoder.json"))
