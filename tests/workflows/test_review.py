"""What a reviewer would ask: sites, folds, covariates, subgroups, copies and sharing."""

import shutil

import numpy as np
import pandas as pd
import pytest
from cohorts import write_features, write_slide
from PIL import Image
from sklearn.metrics import roc_auc_score

import coverslip
from coverslip.files import read_csv
from coverslip.slides.opening import open_slide

PATIENTS = 180


def write_cohort(folder, *, disease, seed=0, prefix="person", shift=0):
    """Six hospitals, each with its own look and share of positives. Age also bears on the label."""
    rng = np.random.default_rng(seed)
    site, looks = np.arange(PATIENTS) % 6, np.random.default_rng(0).normal(size=(6, 64))
    positive = rng.random(PATIENTS) < np.linspace(0.15, 0.85, 6)[site]
    table = pd.DataFrame({"patient": [f"{prefix}{n:03}" for n in range(PATIENTS)]}).assign(
        slide=lambda table: table.patient + "_scan",
        label=np.where(positive, "yes", "no"),
        Hospital=[f"Hospital {'ABCDEF'[number]}" for number in site],
        age=rng.normal(60 + 10 * positive, 8).round(),
        sex=rng.choice(["F", "M"], PATIENTS),
        stage=rng.choice(["I", "II", "III", "NA"], PATIENTS),
        part=[f"p{number // 6 % 3}" for number in range(PATIENTS)],
    )
    for slide, look, sick in zip(table.slide, looks[site], positive, strict=True):
        features = rng.normal(size=(4, 64)) + look + disease * sick * (np.arange(64) < 8) + shift
        write_features(folder / "features" / f"{slide}.h5", features)
    return table


def train(folder, table, out="run", **options):
    table.to_csv(folder / "labels.csv", index=False)
    options = {"target": "label", "method": "linear"} | options
    return coverslip.train(folder / "features", folder / "labels.csv", out=folder / out, **options)


@pytest.fixture
def table(tmp_path):
    return write_cohort(tmp_path, disease=0.5)


def test_a_model_that_knows_only_the_hospital_is_caught(tmp_path):
    metrics = train(tmp_path, write_cohort(tmp_path, disease=0)).metrics
    assert metrics.methods["linear"]["auc"].low > 0.5
    assert metrics.verdict.finding == "confounded"
    assert metrics.verdict.headline.startswith("Site could explain")
    assert metrics.sites.features_predict_site.value > 0.99
    assert metrics.sites.linear_with_sites_held_out.low < 0.5 < metrics.sites.site_alone.low


def test_a_real_signal_is_not_blamed_on_sites_that_differ(tmp_path, table):
    metrics = train(tmp_path, table).metrics
    assert metrics.sites.site_alone.low > 0.5
    assert metrics.verdict.finding == "signal"
    assert "holds within sites" in metrics.verdict.in_practice[-1]
    assert metrics.sites.linear.value == pytest.approx(metrics.methods["linear"]["auc"].value)


def test_a_column_called_site_must_be_named(tmp_path, table):
    table = table.rename(columns={"Hospital": "site"})
    assert train(tmp_path, table, "found").metrics.sites is None
    assert len(train(tmp_path, table, "named", site_column="SITE").metrics.sites.cases) == 6


def test_sites_are_held_out_whole_however_they_are_spelt(tmp_path, table):
    truth = table.Hospital
    table = table.assign(Hospital=np.where(table.index % 7, truth, truth.str.upper() + " "))
    run = train(tmp_path, table, split="site", folds=10)
    assert run.metrics.folds == 6
    assert (run.predictions.groupby(truth).fold.nunique() == 1).all()
    assert "held out whole sites" in run.metrics.methods_paragraph


def test_the_users_folds_are_used_by_their_own_names(tmp_path, table):
    assert list(train(tmp_path, table, fold_column="part").predictions.fold) == list(table.part)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"patient": lambda t: t.label + t.sex}, {"fold_column": "part"}, "both sides of a split"),
        ({"part": lambda t: t.part.where(t.index > 0)}, {"fold_column": "part"}, "person000"),
        ({"part": ["train", "test"] * 90}, {"fold_column": "part"}, "--where part=train"),
        ({}, {"fold_column": "label"}, "too few to learn from"),
        ({}, {"fold_column": "part", "split": "site"}, "Give one"),
        ({"Hospital": "one"}, {"split": "site"}, "at least two sites"),
        ({"Hospital": lambda t: t.Hospital.where(t.index > 0)}, {"split": "site"}, "person000"),
        ({"Hospital": lambda t: t.label}, {"split": "site"}, "label goes with the site"),
        ({}, {"covariate": "Label"}, "is what is predicted"),
        ({}, {"covariate": "slide"}, "180 different values"),
        ({}, {"subgroup": "weight"}, "no column 'weight'"),
        ({"age": [*range(179), ">89"]}, {"covariate": "age"}, "Row 181 .* not a number"),
        ({}, {"coverage": 90}, "less than 1"),
    ],
)
def test_what_cannot_be_honoured_is_refused_before_any_work(
    tmp_path, table, change, options, message
):
    with pytest.raises(coverslip.InputError, match=message):
        train(tmp_path, table.assign(**change), **options)
    assert not (tmp_path / "run").exists()


def test_clinical_columns_are_tried_alone_and_with_the_slides(tmp_path, table):
    run = train(tmp_path, table, covariate=["age", "stage"])
    aucs = {name: figures["auc"].value for name, figures in run.metrics.methods.items()}
    assert aucs["clinical only"] == pytest.approx(roc_auc_score(table.label, table.age), abs=0.03)
    assert aucs["slides and clinical"] > max(aucs["linear"], aucs["clinical only"])
    gain = aucs["slides and clinical"] - aucs["clinical only"]
    assert run.metrics.gain_over_clinical.value == pytest.approx(gain)
    assert (run.predictions.groupby("patient").fold.nunique() == 1).all()

    new = write_cohort(tmp_path / "new", disease=0.5, seed=1, prefix="other")
    for columns, methods in ((list(new), list(aucs)), (["slide", "label"], ["linear"])):
        new[columns].to_csv(labels := tmp_path / "new.csv", index=False)
        external = coverslip.predict(
            run.folder, tmp_path / "new/features", labels=labels, out=tmp_path / "p", overwrite=True
        )
        assert list(external.metrics.methods) == methods
        assert all(of["auc"].value > 0.7 for of in external.metrics.methods.values())


@pytest.mark.parametrize(
    "question",
    [
        {"target": "age"},
        {"target": "stage"},
        {"target": "label", "time_column": "age"},
        {"target": "Hospital", "site_column": "part"},
    ],
)
def test_every_task_takes_every_check(tmp_path, table, question):
    run = train(tmp_path, table, split="site", covariate="sex", subgroup="part", **question)
    assert len(run.metrics.methods) == len(run.metrics.subgroups["part"]) == 3
    assert run.metrics.sites.within_sites


def test_subgroups_have_their_own_patients_figures(tmp_path, table):
    run = train(tmp_path, table, subgroup=["stage", "age"])
    middle = table.age.quantile(interpolation="lower")
    groups = {
        ("stage", "II"): table.stage == "II",
        ("stage", "not stated"): table.stage == "NA",
        ("age", f"over {middle:g}"): table.age > middle,
    }
    for (column, name), own in groups.items():
        expected = roc_auc_score(table.label[own], run.predictions.p_yes[own])
        assert run.metrics.subgroups[column][name].figures["auc"].value == pytest.approx(expected)


def test_a_copy_is_refused_for_two_patients_and_counts_once_for_one(tmp_path, table):
    shutil.copy(tmp_path / "features/person000_scan.h5", tmp_path / "features/twin.h5")
    twin = table[:1].assign(slide="twin")
    with pytest.raises(coverslip.InputError, match="same slide, under different patients"):
        train(tmp_path, pd.concat([table, twin.assign(patient="stranger")]))
    run = train(tmp_path, pd.concat([table, twin]))
    assert run.metrics.slides == PATIENTS
    assert read_csv(run.folder / "slides.csv")[-1]["reason"] == "It is a copy of person000_scan."


def test_a_slide_saved_again_in_another_format_is_caught(slide_cohort, tmp_path):
    shutil.copytree(slide_cohort, tmp_path, dirs_exist_ok=True)
    with open_slide(slide_cohort / "slides/scan003.tif") as slide:
        Image.fromarray(slide.overview(1)).save(tmp_path / "slides/export.png")
    with (tmp_path / "labels.csv").open("a") as labels:
        labels.write("export,stranger,high\n")
    with pytest.raises(coverslip.InputError, match=r"export.png and .*scan003.tif are so alike"):
        coverslip.train(
            tmp_path / "slides",
            tmp_path / "labels.csv",
            target="grade",
            mpp=0.5,
            out=tmp_path / "r",
        )


def test_slides_unlike_the_cohort_are_marked(tmp_path, table):
    run, shares = train(tmp_path, table), []
    for shift in (0, 0.7):
        write_cohort(new := tmp_path / str(shift), disease=0.5, seed=1, shift=shift)
        result = coverslip.predict(run.folder / "model", new / "features", out=new / "out")
        shares.append((result.predictions.unfamiliar == "yes").mean())
    assert shares[0] <= 0.1
    assert shares[1] >= 0.9
    assert "unfamiliar" in result.metrics.verdict.cautions[0]


@pytest.mark.parametrize(
    ("prefix", "mark", "if_ids_differ"), [("person", "same id", "no"), ("TCGA-AA-0", "yes", "yes")]
)
def test_patients_with_a_training_id_count_towards_no_figure(tmp_path, prefix, mark, if_ids_differ):
    run = train(tmp_path, write_cohort(tmp_path, disease=0.5, prefix=prefix)[:120])
    new = write_cohort(tmp_path / "new", disease=0.5, seed=1, prefix=prefix)

    def predict(model, out, **options):
        inputs = (model, tmp_path / "new/features")
        return coverslip.predict(*inputs, labels=new, out=tmp_path / out, **options)

    result = predict(run.folder / "model", "a")
    assert list(result.predictions.seen_in_training) == [mark] * 120 + ["no"] * 60
    assert result.metrics.methods["linear"]["auc"].value == pytest.approx(
        roc_auc_score(new.label[120:], result.predictions.p_yes[120:])
    )
    assert (
        predict(run.folder, "b", ids_differ=True).predictions.seen_in_training[0] == if_ids_differ
    )


def test_the_copy_for_sharing_names_nobody_and_needs_no_new_run(slide_cohort, slide_run, tmp_path):
    shutil.copytree(slide_cohort, tmp_path, dirs_exist_ok=True)
    (tmp_path / "slides/scan000.tif").write_bytes(b"not a slide")
    with (tmp_path / "labels.csv").open("a") as labels:
        labels.write("scan099,person099,high\n")
    inputs = (tmp_path / "slides", tmp_path / "labels.csv")
    options = {"target": "grade", "method": "linear", "features": slide_run.folder / "features"}
    run = coverslip.train(*inputs, out=tmp_path / "run", anonymous=True, **options)
    shared, full = (p.read_text(encoding="utf-8") for p in (run.anonymous_report, run.report))
    for secret in ("scan0", "person0"):
        assert secret in full
        assert secret not in shared
    assert tmp_path.name not in shared
    assert run.metrics.verdict.headline in shared


def test_a_finished_run_gets_its_copy_for_sharing_without_training(tmp_path, table, capsys):
    assert train(tmp_path, table).anonymous_report is None
    assert train(tmp_path, table, anonymous=True).anonymous_report.exists()
    assert "already finished" in capsys.readouterr().out
    assert train(tmp_path, table, seed=1, overwrite=True).anonymous_report is None


def test_the_methods_paragraph_has_the_runs_own_settings(slide_run):
    paragraph = slide_run.metrics.methods_paragraph
    facts = ("12 slides of 12 patients", "256 px tiles at 20x", "resnet50.tv_in1k", "3-fold")
    assert [fact for fact in facts if fact not in paragraph] == []


def test_nothing_of_a_held_out_patient_leaks_with_every_option_on(slide_cohort, tmp_path):
    shutil.copytree(slide_cohort, tmp_path, dirs_exist_ok=True)
    table = pd.read_csv(tmp_path / "labels.csv").assign(
        part=np.arange(12) // 4, age=np.arange(12) * 7 % 11 + 50, stage=["I", "II", "III"] * 4
    )

    def predictions(name, table):
        table.to_csv(tmp_path / "labels.csv", index=False)
        run = coverslip.train(
            *(tmp_path / "slides", tmp_path / "labels.csv"),
            target="grade",
            positive="high",
            fold_column="part",
            coverage=0.7,
            covariate=["age", "stage"],
            stain="macenko",
            tune=2,
            settings={"epochs": 2, "members": 2},
            features=tmp_path / "features",
            out=tmp_path / name,
        )
        return run.predictions.drop(columns="label")

    before = predictions("before", table)
    held, changed = before.fold == 0, before.patient == "person000"
    relabelled = predictions(
        "labels", table.assign(grade=table.grade.where(table.part > 0, "high"))
    )
    assert relabelled[held].equals(before[held])
    assert not relabelled[~held].equals(before[~held])

    write_slide(tmp_path / "slides/scan000.tif", seed=77, high=True)
    table.loc[0, ["age", "stage"]] = 99, "IV"
    altered = predictions("tiles", table)
    assert altered[held & ~changed].equals(before[held & ~changed])
    assert (altered[changed].p_high != before[changed].p_high).all()
