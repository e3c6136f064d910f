import numpy as np
import pytest
from cohorts import write_slide_cohort
from safetensors.numpy import load_file

import coverslip
from coverslip.methods import loop, tuned_context

BACKBONE = "resnet18.a1_in1k"
BRIEF = {"epochs": 3, "tiles": 48, "view_size": 64, "batch_size": 16}


def pretrain(cohort, out):
    return coverslip.pretrain(
        cohort / "slides", labels=cohort / "labels.csv", out=out, backbone=BACKBONE, settings=BRIEF
    )


@pytest.fixture(scope="module")
def pretrained(slide_cohort, tmp_path_factory):
    return pretrain(slide_cohort, tmp_path_factory.mktemp("encoder"))


def test_the_held_out_loss_falls(slide_cohort, tmp_path):
    longer = BRIEF | {"epochs": 12, "view_size": 48, "learning_rate": 1e-3}
    tuned = coverslip.pretrain(
        slide_cohort / "slides", out=tmp_path, backbone=BACKBONE, settings=longer
    )
    assert tuned.loss_after < tuned.loss_before - 0.1


def test_the_report_gives_the_loss_and_maps_the_tiles(pretrained):
    figures = {path.stem for path in (pretrained.folder / "figures").iterdir()}
    assert figures == {"loss", "map-before", "map-after"}
    assert f"{pretrained.loss_after:.3f}" in pretrained.report.read_text(encoding="utf-8")


def test_an_interrupted_run_ends_with_the_same_weights(
    pretrained, slide_cohort, tmp_path, monkeypatch
):
    epochs, real_add = [], loop._History.add

    def add(*arguments):
        epochs.append(1)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        real_add(*arguments)

    monkeypatch.setattr(loop._History, "add", add)
    with pytest.raises(KeyboardInterrupt):
        pretrain(slide_cohort, tmp_path)
    resumed = pretrain(slide_cohort, tmp_path)
    ours, unbroken = (load_file(r.folder / "weights.safetensors") for r in (resumed, pretrained))
    assert len(epochs) == 3 + 1
    assert all(np.array_equal(values, unbroken[name]) for name, values in ours.items())


def test_it_serves_as_an_int8_encoder_but_never_for_those_it_saw(
    pretrained, slide_cohort, tmp_path
):
    options = {"target": "grade", "method": "linear", "precision": "int8", "folds": 3}
    seen = (slide_cohort / "slides", slide_cohort / "labels.csv")
    tuned = options | {"out": tmp_path / "run", "encoder": str(pretrained.folder)}
    with pytest.raises(coverslip.InputError, match="pretrained on 12 slides of this cohort"):
        coverslip.train(*seen, ids_differ=True, **tuned)
    others = write_slide_cohort(tmp_path / "others", patients=10, first_seed=40)
    slides, table = others / "slides", others / "labels.csv"
    table.write_text(table.read_text().replace("person040", "Person003"))
    with pytest.raises(coverslip.InputError, match=r"1 patient of this cohort \(Person003\)"):
        coverslip.train(slides, table, **tuned)
    run = coverslip.train(slides, table, ids_differ=True, **tuned)
    assert run.metrics.methods["linear"]["auc"].value > 0.9
    of_features = coverslip.train(run.folder / "features", table, out=tmp_path / "a", **options)
    recipe = of_features.folder / "settings.toml"
    again = coverslip.train(run.folder / "features", table, out=tmp_path / "b", recipe=recipe)
    assert again.predictions.equals(run.predictions)
    scored = coverslip.predict(run.folder / "model", seen[0] / "scan001.tif", out=tmp_path / "new")
    assert list(scored.predictions.prediction) == ["high"]
    assert list(scored.predictions.seen_in_training) == ["yes"]


def test_simclr_inside_a_fold_sees_only_its_training_patients(slide_cohort, tmp_path, monkeypatch):
    shown, real = [], tuned_context.share_out

    def recording(slides, *rest):
        shown.append({slide.patient for slide in slides})
        return real(slides, *rest)

    monkeypatch.setattr(tuned_context, "share_out", recording)
    (tmp_path / "recipe.toml").write_text(
        """
        [all_methods]
        pretrain_epochs = 1
        epochs = 2
        [methods.context-fusion]
        [methods.local]
        method = "context-fusion"
        branches = "local"
        """
    )
    slides, table = slide_cohort / "slides", slide_cohort / "labels.csv"
    options = {"encoder": f"timm:{BACKBONE}", "precision": "float32", "target": "grade", "folds": 2}
    run = coverslip.train(
        slides, table, out=tmp_path / "run", recipe=tmp_path / "recipe.toml", **options
    )
    training = [set(run.predictions.query(f"fold != {fold}").patient) for fold in (1, 2, 0)]
    assert shown == training
    scored = coverslip.predict(run.folder, slides / "scan001.tif", out=tmp_path / "new")
    assert list(scored.predictions.method) == ["context-fusion", "local"]
