import h5py
import numpy as np
import pytest
from cohorts import write_feature_cohort, write_features, write_slide

import coverslip
from coverslip.features import extraction
from coverslip.features.bag import read_bag

BRIEF = {"epochs": 2, "hidden": 16}


@pytest.mark.parametrize("coarse", [5, 20 / 3, 10])
def test_coarse_tiles_are_exactly_the_parents_of_the_fine_ones(tmp_path, coarse):
    write_slide(tmp_path / "a.tif", mpp=0.2527, shape=(1100, 2300))
    result = coverslip.embed(tmp_path / "a.tif", out=tmp_path / "out", magnification=[coarse, 20])
    fine, parents = (read_bag("a", folder / "a.h5").layout for folder in result.folders)
    of_each = fine.parents_in(parents)
    within = fine.coords - parents.coords[of_each]
    assert parents.side == round(20 / coarse) * fine.side
    assert (within.min(), within.max()) >= (0, fine.side)
    assert within.max() + fine.side <= parents.side
    assert set(of_each) == set(range(len(parents.coords)))


def test_train_encodes_each_scale_once_and_predict_needs_only_the_model(
    slide_cohort, tmp_path, monkeypatch
):
    encoded, real = [], extraction._encode_slides

    def counting(sources, stores, *rest):
        encoded.extend((store.identity.tiling.magnification, len(sources)) for store in stores)
        return real(sources, stores, *rest)

    monkeypatch.setattr(extraction, "_encode_slides", counting)
    slides, table = slide_cohort / "slides", slide_cohort / "labels.csv"
    options = {"target": "grade", "method": ["mcbat", "context-fusion", "max"], "folds": 2}
    run = coverslip.train(slides, table, out=tmp_path / "run", settings=BRIEF, **options)
    assert encoded == [(20, 12), (5, 12)]
    assert list(run.metrics.differences) == ["context-fusion", "max"]

    features = run.folder / "features"
    again = coverslip.train(features, table, out=tmp_path / "again", settings=BRIEF, **options)
    assert again.predictions.equals(run.predictions)
    of_slides = coverslip.predict(run.folder / "model", slides, out=tmp_path / "a")
    of_features = coverslip.predict(run.folder / "model", features, out=tmp_path / "b")
    assert of_slides.predictions.equals(of_features.predictions)

    with h5py.File(next(features.glob("5x*")) / "scan003.h5", "r+") as file:
        del file.attrs["coverslip"]
    (failed,) = coverslip.predict(run.folder, features, out=tmp_path / "c").failed
    assert (failed.slide, failed.reason) == (
        "scan003",
        "It has no matching features at 5x. Embed it again.",
    )


def test_features_that_lack_a_scale_or_coordinates_name_the_way_out(tmp_path):
    cohort = write_feature_cohort(tmp_path)

    def train(method, **settings):
        inputs = (cohort / "features", cohort / "labels.csv")
        return coverslip.train(
            *inputs, target="label", out=tmp_path / "run", method=method, settings=BRIEF | settings
        )

    with pytest.raises(coverslip.InputError, match=r"coarser scale.*--set mcbat.scales=fine"):
        train("mcbat")
    write_features(cohort / "features/P01_a.h5", np.ones((3, 16)))
    with pytest.raises(coverslip.InputError, match="needs each tile's coordinates"):
        train("context-fusion", scales="fine")
    assert train("mcbat", scales="fine").metrics.patients == 24
