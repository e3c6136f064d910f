import h5py
import numpy as np
import pytest
import torch
from cohorts import case_of, square_coords, write_features
from hypothesis import given
from hypothesis import strategies as st

from coverslip.errors import InputError, SlideError
from coverslip.features import bag as bag_module
from coverslip.features.bag import Bag, read_bag
from coverslip.features.case import Case


@pytest.mark.parametrize(
    ("features", "coords", "cause"),
    [
        (np.zeros((2, 3, 4)), None, "shape"),
        (np.full((2, 8), np.nan), None, "not finite"),
        (np.full((2, 8), -np.inf), None, "not finite"),
        (np.full((2, 8), 1e30), None, "not finite"),
        (np.array([[b"a"]]), None, "not numbers"),
        (np.zeros((2, 8)), np.zeros((3, 2)), "coords"),
        (np.zeros((2, 8)), np.full((2, 2), 1e12), "outside any slide"),
    ],
)
def test_a_file_that_cannot_be_learnt_from_names_the_cause(tmp_path, features, coords, cause):
    write_features(tmp_path / "a.h5", features, coords)
    with pytest.raises(SlideError, match=cause):
        read_bag("a", tmp_path / "a.h5")


@pytest.mark.parametrize(("rows", "cause"), [(10**6, "too small to hold"), (10**8, "the limit is")])
def test_a_tiny_file_that_declares_a_huge_matrix_is_refused(tmp_path, rows, cause):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("features", (rows, 1024), "f4", chunks=True)
    with pytest.raises(SlideError, match=cause):
        read_bag("a", tmp_path / "a.h5")


@pytest.mark.parametrize("storage", ["plain", "chunked", "torch"])
def test_features_that_do_not_fit_in_memory_are_read_when_needed(tmp_path, monkeypatch, storage):
    features = np.arange(800, dtype=np.float16).reshape(100, 8)[::-1].copy()
    if storage == "torch":
        torch.save(torch.tensor(features), path := tmp_path / "a.pt")
    else:
        with h5py.File(path := tmp_path / "a.h5", "w") as file:
            file.create_dataset("features", data=features, chunks=storage == "chunked" or None)
    monkeypatch.setattr(bag_module, "usable_memory", lambda: 0)
    bag = read_bag("a", path)
    assert np.array_equal(bag.features(), features[::-1])
    assert np.array_equal(bag.features(np.array([3, 50, 99])), features[[96, 49, 0]])
    write_features(path, features[:5])
    with pytest.raises(InputError, match="changed during the run"):
        bag.features()


@given(st.lists(st.integers(1, 1300), min_size=1, max_size=3), st.integers(0, 9))
def test_a_case_is_measured_and_sampled_as_one_matrix(sizes, seed):
    rng = np.random.default_rng(seed)
    parts = [rng.normal(at, 1 + at, (size, 3)).astype(np.float32) for at, size in enumerate(sizes)]
    case = Case("p", tuple(Bag.of("s", None, part, None) for part in parts))
    whole = case.features()
    assert np.array_equal(np.sort(whole, axis=0), np.sort(np.concatenate(parts), axis=0))
    np.testing.assert_allclose(case.mean, whole.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(case.deviation, whole.std(axis=0), atol=1e-4)
    assert np.array_equal(case.extremes, np.r_[whole.max(axis=0), whole.min(axis=0)])
    some = np.flatnonzero(rng.random(len(whole)) < 0.3)
    assert np.array_equal(case.features(some), whole[some])


def test_a_slide_without_tiles_is_no_bag(tmp_path):
    write_features(tmp_path / "a.h5", np.zeros(0), square_coords(1)[:0])
    assert read_bag("a", tmp_path / "a.h5") is None


def test_tiles_that_start_before_the_slide_have_a_place_on_the_grid():
    coords = np.array([[-3, -3], [253, -3], [-3, 253]])
    places = case_of(np.eye(3, 16), coords=coords).places
    assert places.tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]
