import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from cohorts import damage_a_tile, write_slide, write_table
from PIL import Image

import coverslip
from coverslip.features.store import FeatureStore
from coverslip.slides.synthetic import write_pyramid
from coverslip.tile_encoders.precision import cosines


def read(path):
    with h5py.File(path) as file:
        return file["features"][:], file["coords"][:]


def modified(folder):
    return {path.stem: path.stat().st_mtime_ns for path in folder.glob("*.h5")}


def test_each_row_holds_the_features_of_the_tile_at_its_coordinates(tmp_path):
    pixels = write_slide(tmp_path / "a.tif", high=True, shape=(768, 1024)).pixels
    Image.fromarray(pixels).save(tmp_path / "b.png")
    result = coverslip.embed(
        tmp_path / "b.png", out=tmp_path / "out", mpp=0.5, precision="float32", tile_size=224
    )
    features, coords = read(result.folder / "b.h5")
    inside = (coords <= (1024 - 224, 768 - 224)).all(axis=1)
    tiles = np.stack([pixels[y : y + 224, x : x + 224] for x, y in coords[inside]])
    expected = FeatureStore.at(result.folder).encoder.start("cpu").encode(tiles)
    assert (features.shape[1], features.dtype, coords.dtype) == (1024, np.float32, np.int64)
    assert len(tiles) > 6
    np.testing.assert_allclose(features[inside], expected, atol=1e-3)


def test_a_second_run_encodes_only_what_is_new_changed_or_damaged(tmp_path):
    for seed, name in enumerate(["kept", "replaced", "damaged", "rescaled"]):
        write_slide(tmp_path / "in" / f"{name}.tif", seed, mpp=None if name == "rescaled" else 0.5)
    folder = coverslip.embed(tmp_path / "in", out=tmp_path / "out", mpp=0.5).folder
    (folder / "damaged.h5").write_bytes((folder / "damaged.h5").read_bytes()[:999])
    before = modified(folder)
    write_slide(tmp_path / "in" / "replaced.tif", 8)
    write_slide(tmp_path / "in" / "new.tif", 9)
    after = modified(coverslip.embed(tmp_path / "in", out=tmp_path / "out", mpp=0.4).folder)
    assert {name for name in after if after[name] != before.get(name)} == {
        "new",
        "replaced",
        "damaged",
        "rescaled",
    }


def test_identities_get_folders_of_their_own_and_auto_keeps_to_the_one_there(tmp_path):
    write_slide(tmp_path / "a.tif")

    def folder(**options):
        return coverslip.embed(tmp_path / "a.tif", out=tmp_path / "out", **options).folder.name

    assert folder(precision="float32") == folder() == "20x_256px_resnet50_float32"
    assert folder(magnification=10) == "10x_256px_resnet50_float32"
    assert folder(precision="int8") == "20x_256px_resnet50_int8"
    assert folder(precision="int8", min_tissue=0.5).startswith("20x_256px_resnet50_int8_")


def test_bad_slides_never_cost_the_others(tmp_path):
    slides = tmp_path / "in"
    write_slide(slides / "a_good.tif", 1)
    write_slide(slides / "b_damaged_inside.tif", 2, shape=(2048, 2304))
    damage_a_tile(slides / "b_damaged_inside.tif")
    write_pyramid(slides / "c_blank.tif", np.full((512, 512, 3), 244, np.uint8))
    write_slide(slides / "d_no_resolution.tif", 3, mpp=None)
    (slides / "e_junk.svs").write_text("junk")
    shutil.copy(slides / "a_good.tif", slides / "f_good.tif")
    result = coverslip.embed(slides, out=tmp_path / "out")
    assert [o.status for o in result.slides] == [
        "used",
        "failed",
        "no tissue",
        "failed",
        "failed",
        "used",
    ]
    files = {path.name for path in result.folder.iterdir()}
    assert files == {"a_good.h5", "f_good.h5", "encoder", "identity.json", "slides.csv"}
    assert np.array_equal(
        read(result.folder / "a_good.h5")[0], read(result.folder / "f_good.h5")[0]
    )


def test_a_table_chooses_slides_and_corrects_their_resolution(tmp_path):
    for name in "ab":
        write_slide(tmp_path / "in" / f"{name}.tif")
    table = write_table(tmp_path / "t.csv", [("slide", "mpp"), ("a", "0,25")])
    result = coverslip.embed(tmp_path / "in", out=tmp_path / "out", labels=table)
    assert [(o.status, o.mpp) for o in result.slides] == [("used", 0.25), ("unmatched", None)]
    with h5py.File(result.folder / "a.h5") as file:
        assert file["coords"].attrs["patch_size_level0"] == 512


def test_max_tiles_keeps_some_of_the_same_tiles_and_enlarging_is_said(tmp_path, capsys):
    write_slide(tmp_path / "a.tif", mpp=0.6)
    (features, coords), (few, places) = (
        read(coverslip.embed(tmp_path / "a.tif", out=tmp_path / "out", max_tiles=n).folder / "a.h5")
        for n in (None, 3)
    )
    assert np.array_equal(few, features[[coords.tolist().index(at) for at in places.tolist()]])
    assert len(few) == 3 < len(features)
    assert "enlarged to reach 20x (1): a" in capsys.readouterr().out


def test_a_cached_encoder_needs_neither_torch_nor_telemetry(slide_cohort, tmp_path):
    coverslip.embed(slide_cohort / "slides/scan001.tif", out=tmp_path / "first", precision="int8")
    program = (
        "import sys, coverslip\n"
        "coverslip.embed(sys.argv[1], out=sys.argv[2], device='cpu', precision='int8', quiet=1)\n"
        "print([m for m in ('torch', 'pandas', 'openvino_telemetry') if sys.modules.get(m)])"
    )
    command = [sys.executable, "-c", program, slide_cohort / "slides/scan000.tif", tmp_path]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"


def test_inspect_counts_the_tiles_that_embed_makes(slide_run, slide_cohort, tmp_path, capsys):
    labels = slide_cohort / "labels.csv"
    found = coverslip.inspect(slide_cohort / "slides", labels=labels, target="grade", out=tmp_path)
    assert [facts.tiles for facts in found.facts] == [outcome.tiles for outcome in slide_run.slides]
    assert found.facts[0].quality.tissue_mm2 == pytest.approx(
        0.256 * 0.384 * np.pi * 0.87**2 / 4, rel=0.2
    )
    assert found.expected_seconds > 0
    assert len(list((tmp_path / "tissue").glob("*.jpg"))) == 12
    assert "high = 6, low = 6" in capsys.readouterr().out


def test_tiles_and_features_match_trident(real_data, tmp_path):
    slide = real_data / "slides/large/stomach_biopsy_40x.tif"
    result = coverslip.embed(slide, out=tmp_path, magnification=19.778)
    ours, our_coords = read(result.folder / "stomach_biopsy_40x.h5")
    theirs, their_coords = read(next((real_data / "peer_features/trident").rglob("*.h5")))
    their_row = {tuple(corner): row for row, corner in enumerate(their_coords.tolist())}
    rows = [their_row[tuple(corner)] for corner in our_coords.tolist()]
    assert len(rows) > 0.85 * len(theirs)
    assert cosines(ours, theirs[rows]).mean() >= 0.995
