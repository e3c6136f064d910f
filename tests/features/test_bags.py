from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from cohorts import write_features

from coverslip.errors import SlideError
from coverslip.features.bag import BagReader


@pytest.mark.parametrize(
    ("features", "coords", "cause"),
    [
        (np.zeros((0, 8)), None, "shape"),
        (np.zeros((2, 3, 4)), None, "shape"),
        (np.full((2, 8), np.nan), None, "not finite"),
        (np.full((2, 8), np.inf), None, "not finite"),
        (np.array([[b"a"]]), None, "no numeric dataset"),
        (np.zeros((2, 8)), np.zeros((3, 2)), "coords"),
    ],
)
def test_a_file_that_cannot_be_learnt_from_names_the_cause(tmp_path, features, coords, cause):
    write_features(tmp_path / "a.h5", features, coords)
    with pytest.raises(SlideError, match=cause):
        BagReader().read("a", tmp_path / "a.h5")


def test_features_that_do_not_fit_in_memory_are_read_when_needed(tmp_path, monkeypatch):
    features = np.arange(80, dtype=np.float16).reshape(10, 8)
    write_features(tmp_path / "a.h5", features)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    reader = BagReader()
    first, second = (reader.read("a", tmp_path / "a.h5") for _ in range(2))
    assert (first.kept is None, second.kept is None) == (False, True)
    assert np.array_equal(second.features(), features)


@pytest.mark.parametrize("peer", ["clam", "trident"])
def test_the_tile_side_of_other_tools_is_found_from_their_coordinates(real_data, peer):
    (path,) = (real_data / "peer_features" / peer).rglob("*.h5")
    layout = BagReader().read("peer", path).layout
    neighbours = set(map(tuple, layout.coords.tolist()))
    assert np.mean([(x + layout.side, y) in neighbours for x, y in neighbours]) > 0.6
