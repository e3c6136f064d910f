import shutil

import numpy as np
import pytest
import torch
from cohorts import damage_a_tile, narrow, write_feature_cohort, write_slide
from PIL import Image
from sklearn.metrics import roc_auc_score

import coverslip
from coverslip.report import page
from coverslip.workflows.recipes import SHIPPED
from coverslip.workflows.run_settings import RunSettings

BUDGET = {"epochs": 2, "tiles_per_slide": 4}


def settings_of(*names):
    return {
        f"{name}.{key}": value for name in names for key, value in narrow(name, **BUDGET).items()
    }


def test_tile_and_bag_methods_share_folds_and_tile_networks_share_tiles(
    slide_run, slide_cohort, tmp_path, monkeypatch, capsys
):
    studies, real = [], page.summarise
    monkeypatch.setattr(page, "summarise", lambda study: studies.append(study) or real(study))
    stock = {
        f"timm:test_resnet.{key}": value for key, value in narrow("classifier", **BUDGET).items()
    }
    run = coverslip.train(
        slide_cohort / "slides",
        slide_cohort / "labels.csv",
        target="grade",
        out=tmp_path,
        method=["linear", "secanet", "timm:test_resnet"],
        settings=settings_of("secanet") | stock,
        folds=2,
        features=slide_run.folder / "features",
    )
    assert "secanet should take about 0:00:" in capsys.readouterr().out.split("Training")[0]
    folds = run.predictions.pivot(index="patient", columns="method", values="fold")
    assert (folds.shape, set(folds.nunique(axis=1))) == ((12, 3), {1})
    ours, theirs = (studies[0].results[name].scores for name in ("secanet", "timm:test_resnet"))
    assert all(np.array_equal(a.focus, b.focus) for a, b in zip(ours, theirs, strict=True))

    of_tiles = [score.tile_scores for score in ours]
    positive = np.repeat(np.arange(12) % 2, list(map(len, of_tiles)))
    assert list(run.metrics.tile_level) == ["secanet", "timm:test_resnet"]
    assert run.metrics.tile_level["secanet"].figures["auc"].value == pytest.approx(
        roc_auc_score(positive, np.concatenate(of_tiles))
    )
    pictures = {path.name.split(".")[1] for path in (tmp_path / "heatmaps").glob("scan000.*.jpg")}
    assert pictures == {"linear", "secanet", "timm-test_resnet", "grad-cam", "top-tiles"}
    assert Image.open(tmp_path / "heatmaps/scan000.grad-cam.jpg").height // 226 == 3


def test_a_run_of_pixels_alone_encodes_nothing_survives_a_bad_slide_and_predicts(
    slide_cohort, tmp_path, monkeypatch
):
    monkeypatch.setenv("COVERSLIP_CACHE", str(tmp_path / "cache"))
    slides = shutil.copytree(slide_cohort / "slides", tmp_path / "slides")
    write_slide(slides / "scan000.tif", shape=(2048, 2304))
    damage_a_tile(slides / "scan000.tif")
    options = {
        "method": "secanet",
        "settings": settings_of("secanet"),
        "tile_size": 160,
        "stride": 130,
    }
    run = coverslip.train(
        slides,
        slide_cohort / "labels.csv",
        target="grade",
        out=tmp_path / "run",
        folds=2,
        **options,
    )
    assert [outcome.slide for outcome in run.failed] == ["scan000"]
    scored = coverslip.predict(run.folder / "model", slides / "scan001.tif", out=tmp_path / "new")
    assert scored.slides[0].tiles == run.slides[1].tiles > 12
    assert list(scored.predictions.seen_in_training) == ["yes"]
    assert not (tmp_path / "cache").exists()
    assert not (run.folder / "features").exists()

    features = write_feature_cohort(tmp_path / "other") / "features"
    with pytest.raises(coverslip.InputError, match="secanet needs the slides' pixels"):
        coverslip.predict(run.folder, features, out=tmp_path / "refused")


@pytest.mark.parametrize("recipe", SHIPPED)
def test_a_recipe_starts_with_its_papers_method_and_repeats_none(recipe):
    methods = RunSettings.of_arguments({"recipe": recipe, "target": "t"}).make_methods()
    assert next(iter(methods.values())).name == recipe
    assert len({repr(method) for method in methods.values()}) == len(methods) > 6


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("timm:resnet9000", {}, "has the pretrained classifier 'timm:resnet9000'"),
        ("torchvision:fasterrcnn_resnet50_fpn", {}, "neither timm nor torchvision"),
        ("timm:hf-hub:someone/model", {}, "cannot name a method"),
        ("secanet", {"depths": "1,1,1,1"}, "set pretrained=false"),
        ("fca-former", {"depths": "1,1"}, "at least 4 items"),
        ("fca-former", {"augment": "flip,melt"}, "cannot be 'melt'"),
        ("linear", {"tune": 3}, "no setting 'tune' of linear"),
    ],
)
def test_a_network_that_cannot_be_built_is_refused_at_once(method, settings, message):
    with pytest.raises(coverslip.InputError, match=message):
        RunSettings.of_arguments({"target": "t", "method": method, "settings": settings})


@pytest.mark.parametrize("recipe", ["fca-former", "rca-msag", "secanet"])
def test_every_network_of_a_recipe_takes_its_tiles(recipe):
    """On the meta device, which works out shapes and computes nothing."""
    for method in (
        RunSettings.of_arguments({"recipe": recipe, "target": "t"}).make_methods().values()
    ):
        with torch.device("meta"):
            images = torch.empty(2, 3, method.input_size, method.input_size)
            assert method.build(4, pretrained=False).eval()(images).shape == (2, 4)


@pytest.mark.parametrize(
    ("recipe", "ablation"), [("fca-former", "cbam"), ("rca-msag", "rca-only"), ("secanet", "eca")]
)
def test_a_tile_recipe_runs_in_a_narrow_form(slide_cohort, tmp_path, recipe, ablation):
    run = coverslip.train(
        slide_cohort / "slides",
        slide_cohort / "labels.csv",
        target="grade",
        out=tmp_path,
        recipe=recipe,
        method=[recipe, ablation],
        settings=narrow(recipe, epochs=1),
        magnification=20,
        folds=2,
    )
    assert list(run.metrics.tile_level) == [recipe, ablation]
    repeated = RunSettings.of_arguments({"recipe": tmp_path / "settings.toml"})
    assert repeated.make_methods()[ablation].depths == (1, 1, 1, 1)
