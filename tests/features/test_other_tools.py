"""Files as CLAM, TRIDENT, STAMP and Slideflow write them. Each has the same six tiles."""

import json
import pickle

import h5py
import numpy as np
import pytest
import torch
from cohorts import Trap, write_features, write_slide, write_table

import coverslip
from coverslip.errors import SlideError
from coverslip.features.bag import read_bag
from coverslip.features.finding import find_inputs
from coverslip.files import read_csv

CORNERS = np.array([(x, y) for y in (0, 256) for x in (0, 256, 512)])


def clam(folder, name, features, parts=("h5", "pt")):
    write_features(folder / "patches" / f"{name}.h5", features[:0], CORNERS)
    with h5py.File(folder / "patches" / f"{name}.h5", "a") as file:
        file["coords"].attrs.update(patch_size=128, downsample=(2.0, 2.0))
    if "h5" in parts:
        write_features(folder / "h5_files" / f"{name}.h5", features, CORNERS)
    (folder / "pt_files").mkdir(exist_ok=True)
    torch.save(torch.tensor(features), folder / "pt_files" / f"{name}.pt")


def clam_tensors(folder, name, features):
    clam(folder, name, features, parts=("pt",))


def trident(folder, name, features, encoder="uni_v1"):
    write_features(path := folder / f"20x/features_{encoder}/{name}.h5", features, CORNERS)
    write_features(folder / f"20x/patches/{name}_patches.h5", features[:0], CORNERS)
    write_slide(folder / "thumbnails" / f"{name}.tif", shape=(16, 16))
    with h5py.File(path, "a") as file:
        file["features"].attrs.update(encoder=encoder, savetodir=str(folder))
        file["coords"].attrs.update(patch_size=256, patch_size_level0=256, target_magnification=20)


def stamp(folder, name, features, **attributes):
    folder.mkdir(exist_ok=True)
    with h5py.File(folder / f"{name}.h5", "w") as file:
        file["feats"], file["coords"] = features.astype(np.float16), CORNERS * np.float32(0.5)
        file.attrs.update(attributes or {"unit": "um", "tile_size_um": 128, "extractor": "uni"})


def slideflow(folder, name, features):
    folder.mkdir(exist_ok=True)
    torch.save(torch.tensor(features), folder / f"{name}.pt")
    np.savez(folder / f"{name}.index.npz", CORNERS + 128)
    config = {"extractor": {"class": "a.b.Uni", "kwargs": {"weights": "/home/me/uni.bin"}}}
    (folder / "bags_config.json").write_text(json.dumps(config | {"tile_px": 256, "tile_um": 128}))


def cohort(folder, write, pattern=0, width=64):
    """The top right tile tells the label."""
    rng, usual = np.random.default_rng(0), np.random.default_rng(pattern).normal(0, 3, width)
    folder.mkdir(exist_ok=True)
    for number in range(12):
        features = (usual + rng.normal(size=(6, width))).astype(np.float32)
        features[2, :32] += 12 * (number % 2)
        write(folder / "features", f"s{number}", features)
    rows = [(f"s{number}", f"p{number}", number % 2) for number in range(12)]
    return folder / "features", write_table(folder / "t.csv", [("slide", "patient", "y"), *rows])


def train(inputs, out, **options):
    return coverslip.train(*inputs, target="y", method="linear", folds=3, out=out, **options)


@pytest.mark.parametrize("write", [clam, clam_tensors, trident, stamp, slideflow])
def test_each_tool_gives_the_same_tiles(tmp_path, write):
    write(tmp_path, "a", features := np.arange(24, dtype=np.float32).reshape(6, 4))
    files, are_slides = find_inputs([tmp_path], lambda _: True)
    assert (list(files), are_slides) == (["a"], False)
    bag = read_bag("a", files["a"])
    layout = bag.layout.in_pixels(mpp=0.5)
    assert (layout.side, layout.coords.tolist()) == (256, CORNERS.tolist())
    assert np.array_equal(bag.features(), features)
    assert "/" not in bag.kind.model_dump_json()


def test_given_the_slides_microns_become_pixels_under_a_picture(tmp_path):
    inputs = cohort(tmp_path, stamp)
    for number in range(3):
        write_slide(tmp_path / f"slides/s{number}.tif", number, shape=(512, 768 if number else 256))
    heatmaps = train(inputs, tmp_path / "run", slides=tmp_path / "slides").folder / "heatmaps"
    tiles = read_csv(heatmaps / "s1.tiles.csv")
    hottest = max(tiles, key=lambda row: float(row["linear evidence for 1"]))
    assert (hottest["x"], hottest["y"], hottest["side"]) == ("512", "0", "256")
    for kind in ("top-tiles.jpg", "geojson"):
        assert {path.name[:2] for path in heatmaps.glob(f"*.{kind}")} == {"s1", "s2"}


def test_a_model_refuses_features_that_were_made_otherwise(tmp_path):
    run = train(cohort(tmp_path, trident), tmp_path / "run").folder
    others = {
        "from STAMP, uni": cohort(tmp_path / "a", stamp),
        "from TRIDENT, phikon": cohort(tmp_path / "b", lambda *a: trident(*a, encoder="phikon")),
        "32 features a tile": cohort(tmp_path / "c", trident, width=32),
        "nothing of their pattern": cohort(tmp_path / "d", trident, pattern=1),
    }
    for cause, (features, _) in others.items():
        with pytest.raises(coverslip.InputError, match=cause):
            coverslip.predict(run, features, out=tmp_path / "out")
    assert len(coverslip.predict(run, tmp_path / "features", out=tmp_path / "out").slides) == 12


def test_two_encoders_of_one_job_are_not_mixed(tmp_path):
    for name, encoder in (("a", "uni_v1"), ("b", "resnet50")):
        trident(tmp_path, name, np.ones((6, 4)), encoder)
    with pytest.raises(coverslip.InputError, match="several kinds"):
        find_inputs([tmp_path], lambda _: True)


def test_one_vector_for_each_slide_trains(tmp_path):
    inputs = cohort(tmp_path, lambda folder, name, values: trident(folder, name, values[2]))
    metrics = train(inputs, tmp_path / "run").metrics
    assert (metrics.tiles, metrics.methods["linear"]["auc"].value) == (12, 1)


def test_the_coordinates_of_stamps_first_version_are_not_trusted(tmp_path):
    stamp(tmp_path, "a", np.ones((6, 4)), extractor="xiyuewang-ctranspath-7c998680")
    bag = read_bag("a", tmp_path / "a.h5")
    assert (bag.layout, bag.foreign.encoder) == (None, "xiyuewang-ctranspath")


@pytest.mark.parametrize("save", [torch.save, lambda it, path: path.write_bytes(pickle.dumps(it))])
def test_a_pickle_is_never_run(tmp_path, save):
    save(Trap(tmp_path / "ran"), tmp_path / "a.pt")
    torch.save(torch.ones(1, 4), tmp_path / "b.pt")
    np.savez(tmp_path / "b.index.npz", np.array([Trap(tmp_path / "ran")]))
    for name in "ab":
        with pytest.raises(SlideError):
            read_bag(name, tmp_path / f"{name}.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("peer", "tiles", "side", "kind"),
    [
        ("clam", 195, 256, "1,024 features a tile, from another tool"),
        ("trident", 415, 512, "1,024 features a tile, from TRIDENT, resnet50, 256 px tiles at 20x"),
    ],
)
def test_real_files_load(real_data, peer, tiles, side, kind):
    (path,) = find_inputs([real_data / "peer_features" / peer], lambda _: True)[0].values()
    bag = read_bag("peer", path)
    assert (bag.tiles, bag.layout.side, str(bag.kind)) == (tiles, side, kind)
