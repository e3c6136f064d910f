import shutil

import h5py
import numpy as np
import pytest
from cohorts import write_feature_cohort, write_slide_cohort, write_table

import coverslip


@pytest.fixture(scope="module")
def new_cohort(tmp_path_factory):
    return write_slide_cohort(tmp_path_factory.mktemp("new"), patients=4, first_seed=100)


def test_the_model_folder_alone_scores_new_slides(slide_run, new_cohort, tmp_path, monkeypatch):
    shutil.copytree(slide_run.folder / "model", tmp_path / "gift")
    monkeypatch.setenv("COVERSLIP_CACHE", str(tmp_path / "empty cache"))
    result = coverslip.predict(tmp_path / "gift", new_cohort / "slides", out=tmp_path / "out")
    calls = dict(zip(result.predictions.patient, result.predictions.prediction, strict=True))
    assert calls == {"scan100": "low", "scan101": "high", "scan102": "low", "scan103": "high"}
    assert result.metrics.verdict.finding == "not measured"
    assert len(list((result.folder / "heatmaps").glob("*.top-tiles.jpg"))) == 4


@pytest.mark.parametrize(("precision", "other"), [("float32", "int8"), ("int8", "float32")])
def test_predict_encodes_as_the_model_was_trained(slide_cohort, tmp_path, precision, other):
    slide, table = slide_cohort / "slides/scan000.tif", slide_cohort / "labels.csv"
    tiling = {"magnification": 10, "tile_size": 224}
    options = {"target": "grade", "method": "linear", "precision": precision, **tiling}
    run = coverslip.train(slide_cohort / "slides", table, out=tmp_path / "run", **options)
    wrong = coverslip.embed(slide, out=tmp_path / "kept", precision=other, **tiling).folder

    coverslip.predict(run.folder, slide, out=tmp_path / "out", features=tmp_path / "kept")
    file = f"10x_224px_resnet50_{precision}/scan000.h5"
    with (
        h5py.File(tmp_path / "kept" / file) as new,
        h5py.File(run.folder / "features" / file) as old,
    ):
        assert np.array_equal(new["features"], old["features"])
    with pytest.raises(coverslip.InputError, match=f"in {other} .* in {precision} "):
        coverslip.predict(run.folder, wrong, out=tmp_path / "refused")


def test_training_slides_count_towards_no_figure_whatever_their_name(
    slide_run, slide_cohort, new_cohort, tmp_path
):
    shutil.copytree(new_cohort, tmp_path, dirs_exist_ok=True)
    shutil.copy(slide_cohort / "slides/scan001.tif", tmp_path / "slides/renamed.tif")
    with (tmp_path / "labels.csv").open("a") as table:
        table.write("renamed,stranger,low\n")
    labels = tmp_path / "labels.csv"
    result = coverslip.predict(
        slide_run.folder, tmp_path / "slides", labels=labels, out=tmp_path / "out"
    )
    assert list(result.predictions.query("seen_in_training == 'yes'").patient) == ["stranger"]
    assert result.metrics.confusion == {"auto": [[2, 0], [0, 2]]}


def test_a_table_without_labels_still_groups_slides_by_patient(slide_run, new_cohort, tmp_path):
    table = write_table(
        tmp_path / "t.csv", [("slide", "patient"), ("scan100", "x"), ("scan102", "x")]
    )
    result = coverslip.predict(
        slide_run.folder, new_cohort / "slides", labels=table, out=tmp_path / "out"
    )
    assert list(result.predictions.patient) == ["scan101", "scan103", "x"]


def test_a_label_that_the_model_never_saw_is_refused(slide_run, new_cohort, tmp_path):
    table = write_table(tmp_path / "t.csv", [("slide", "grade"), ("scan100", "medium")])
    with pytest.raises(
        coverslip.InputError, match="has medium, but the model knows only high, low"
    ):
        coverslip.predict(
            slide_run.folder, new_cohort / "slides", labels=table, out=tmp_path / "out"
        )


def test_predictions_never_replace_the_run(slide_run, new_cohort):
    with pytest.raises(coverslip.InputError, match="results of `train`"):
        coverslip.predict(
            slide_run.folder, new_cohort / "slides", out=slide_run.folder, overwrite=True
        )


def test_a_model_of_other_tools_features_takes_those_but_not_slides(new_cohort, tmp_path):
    old, new = (
        write_feature_cohort(tmp_path / str(seed), seed=seed, prefix="PQ"[seed]) for seed in (0, 1)
    )
    run = coverslip.train(
        old / "features", old / "labels.csv", target="label", method="linear", out=old / "run"
    )
    result = coverslip.predict(
        run.folder, new / "features", labels=new / "labels.csv", out=new / "out"
    )
    assert result.metrics.methods["linear"]["auc"].value > 0.9
    with pytest.raises(coverslip.InputError, match="cannot take slides"):
        coverslip.predict(run.folder, new_cohort / "slides", out=tmp_path / "out")


@pytest.mark.parametrize(
    "name", ["model.json", "weights.safetensors", "encoder/graph.bin", "encoder/probe.safetensors"]
)
def test_a_damaged_model_names_the_damage(slide_run, new_cohort, tmp_path, name):
    file = shutil.copytree(slide_run.folder / "model", tmp_path / "model") / name
    if not file.exists():
        pytest.skip("this CPU does not use int8")
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(coverslip.InputError, match="damaged"):
        coverslip.predict(tmp_path / "model", new_cohort / "slides", out=tmp_path / "out")
