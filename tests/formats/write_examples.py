"""Writes examples of the current formats, from drawn slides and a tiny untrained encoder.

Usage: write_examples.py FOLDER. The examples of a released format are never written again.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import safetensors.torch
import timm
import tomli_w
import torch

sys.path.insert(0, str(Path(__file__).parent.parent))

from cohorts import NARROW_TILE_NETWORKS, narrow, write_slide, write_slide_cohort

import coverslip
from coverslip.methods.registry import METHODS


def write_encoder(folder):
    torch.manual_seed(0)
    shape = {"depth": 1, "embed_dim": 16, "patch_size": 8, "num_heads": 2}
    colours = {"input_size": [3, 32, 32], "mean": [0.5] * 3, "std": [0.5] * 3}
    config = {"architecture": "test_vit", "model_args": shape, "pretrained_cfg": colours}
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    network = timm.create_model("test_vit", img_size=32, num_classes=0, **shape)
    safetensors.torch.save_model(network, folder / "model.safetensors")


def smallest(name, kind):
    if name in NARROW_TILE_NETWORKS:
        return narrow(name, epochs=1)
    wanted = {"epochs": 3, "members": 1, "hidden": 8, "heads": 2, "random_features": 4}
    return {key: value for key, value in wanted.items() if key in kind.model_fields}


def main(out, work):
    write_encoder(work / "tiny")
    cohort, methods = write_slide_cohort(work, patients=10), {}
    for name, kind in METHODS.items():
        if name != "classifier":
            methods[name] = smallest(name, kind)
    (work / "recipe.toml").write_text(tomli_w.dumps({"methods": methods}))
    run = coverslip.train(
        cohort / "slides",
        cohort / "labels.csv",
        target="grade",
        folds=2,
        recipe=work / "recipe.toml",
        out=work / "run",
        encoder=str(work / "tiny"),
        precision="int8",
        tile_size=64,
    )
    shutil.copytree(run.folder / "model", out / "model")
    write_slide(out / "slide.tif", seed=77, high=True, shape=(256, 256))
    new = coverslip.predict(out / "model", out / "slide.tif", out=work / "new")
    shutil.copytree(new.folder / "features", out / "features")
    shutil.copy(new.folder / "predictions.csv", out)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(sys.argv[1]), Path(name))
