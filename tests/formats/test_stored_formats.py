"""What a release stored opens whole in every later one."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import coverslip
from coverslip.errors import SlideError
from coverslip.features.bag import read_bag

EXAMPLES = Path(__file__).parent / "1"
FINE = "features/20x_64px_tiny_int8"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "stored")


@pytest.mark.parametrize("reused", [True, False], ids=["stored features", "stored encoder"])
def test_format_1_gives_the_predictions_that_it_gave(stored, tmp_path, capsys, reused):
    features = stored / "features" if reused else None
    found = coverslip.predict(
        stored / "model", stored / "slide.tif", out=tmp_path / "out", features=features
    ).predictions
    expected = pd.read_csv(stored / "predictions.csv")
    assert ("Reusing the features of 1 of 1" in capsys.readouterr().out) == reused
    assert list(found.method) == list(expected.method)
    np.testing.assert_allclose(found.p_high, expected.p_high, atol=1e-3 if reused else 0.02)


def test_format_1_features_open_with_all_that_they_record():
    bag = read_bag("slide", EXAMPLES / FINE / "slide.h5")
    with h5py.File(bag.path) as file:
        assert np.array_equal(bag.features(), file["features"][:][bag.rows])
        assert np.array_equal(bag.layout.coords, file["coords"][:][bag.rows])
    assert str(bag.kind) == "tiny in int8 on 64 px tiles at 20x"
    assert (bag.layout.side, bag.layout.mpp, bag.thumbnail().size) == (64, 0.5, (256, 256))


@pytest.mark.parametrize("file", ["model/model.json", f"{FINE}/identity.json"])
def test_a_newer_format_is_refused(stored, tmp_path, file):
    record = json.loads((stored / file).read_text()) | {"format": 2, "new": "field"}
    (stored / file).write_text(json.dumps(record))
    with pytest.raises(coverslip.InputError, match=r"newer format .* Upgrade coverslip"):
        coverslip.predict(stored / "model", stored / FINE, out=tmp_path / "out")


def test_a_feature_file_of_a_newer_format_is_refused(stored):
    with h5py.File(path := stored / FINE / "slide.h5", "a") as file:
        file.attrs["coverslip"] = file.attrs["coverslip"].replace('"format":1', '"format":2')
    with pytest.raises(SlideError, match="Upgrade coverslip"):
        read_bag("slide", path)
