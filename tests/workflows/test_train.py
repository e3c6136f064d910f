import json
import tomllib
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from cohorts import write_feature_cohort, write_features, write_table
from sklearn.metrics import roc_auc_score

import coverslip
from coverslip.files import read_csv
from coverslip.methods.linear import Linear


@pytest.fixture
def cohort(tmp_path):
    return write_feature_cohort(tmp_path)


def train(cohort, out="run", **options):
    options = {"target": "label", "method": "linear"} | options
    return coverslip.train(cohort / "features", cohort / "labels.csv", out=cohort / out, **options)


def test_slides_become_a_model_a_report_and_heatmaps(slide_run):
    written = {path.name for path in slide_run.folder.glob("[!.]*")}
    assert written == {
        "report.html",
        "predictions.csv",
        "metrics.json",
        "summary.txt",
        "slides.csv",
        "settings.toml",
        "figures",
        "heatmaps",
        "features",
        "model",
    }
    table = slide_run.predictions
    assert list(table) == [
        "patient",
        "method",
        "fold",
        "label",
        "prediction",
        "p_high",
        "p_low",
        "prediction_set",
    ]
    assert list(table.patient) == [f"person{number:03}" for number in range(12)]
    auc = slide_run.metrics.methods["auto"]["auc"].value
    assert auc == pytest.approx(roc_auc_score(table.label == "high", table.p_high))
    assert auc > 0.9
    assert len(list((slide_run.folder / "heatmaps").glob("*.auto.jpg"))) == 12


def test_the_model_folder_names_no_patient_slide_or_path(slide_run, slide_cohort):
    content = b"".join(
        p.read_bytes() for p in (slide_run.folder / "model").rglob("*") if p.is_file()
    )
    secrets = ["person0", "scan0", str(slide_cohort.parent), "site-packages", ".pytest_cache"]
    assert [secret for secret in secrets if secret.encode() in content] == []


def test_a_second_question_reuses_the_features(slide_run, slide_cohort, tmp_path, capsys):
    slides, table = slide_cohort / "slides", slide_cohort / "labels.csv"
    options, kept = {"target": "grade", "method": "linear"}, slide_run.folder / "features"
    from_slides = coverslip.train(slides, table, out=tmp_path / "a", features=kept, **options)
    assert "Reusing the features of 12 of 12 slides" in capsys.readouterr().out
    from_features = coverslip.train(kept, table, out=tmp_path / "b", **options)
    assert from_slides.predictions.equals(from_features.predictions)
    assert (from_features.folder / "model/encoder").is_dir()
    with pytest.raises(coverslip.InputError, match="not what the options ask for"):
        coverslip.train(kept, table, out=tmp_path / "c", magnification=10, **options)


def test_a_patient_is_scored_once_by_each_method_on_shared_folds(cohort):
    run = train(cohort, method=["linear", "abmil"], settings={"epochs": 2}, folds=3)
    folds = run.predictions.pivot(index="patient", columns="method", values="fold")
    assert len(folds) == 24
    assert folds["linear"].equals(folds["abmil"])
    assert (run.metrics.slides, list(run.metrics.differences)) == (29, ["abmil"])


def test_a_seed_repeats_a_run_and_so_does_its_settings_file(cohort):
    options = {"method": "auto", "settings": {"auto.epochs": "2", "members": 2}, "folds": 3}
    first = train(cohort, "first", seed=4, **options)
    repeats = [
        train(cohort, "again", seed=4, **options),
        train(cohort, "recipe", recipe=first.folder / "settings.toml", target=None, method=()),
    ]
    for repeat in repeats:
        for name in ("predictions.csv", "metrics.json", "model/weights.safetensors", "report.html"):
            assert (repeat.folder / name).read_bytes() == (first.folder / name).read_bytes()
    assert not train(cohort, "other", seed=5, **options).predictions.equals(first.predictions)
    settings = tomllib.loads((first.folder / "settings.toml").read_text())
    assert (settings["methods"]["auto"]["epochs"], settings["positive"]) == (2, "yes")


def test_the_order_of_the_tables_rows_does_not_matter(cohort):
    first = train(cohort, "first")
    header, *rows = (cohort / "labels.csv").read_text().splitlines()
    (cohort / "labels.csv").write_text("\n".join([header, *reversed(rows)]))
    assert train(cohort, "second").predictions.equals(first.predictions)


def test_three_classes(tmp_path):
    run = train(write_feature_cohort(tmp_path, 36, classes=("a", "b", "c")))
    table = run.predictions
    expected = roc_auc_score(table.label, table[["p_a", "p_b", "p_c"]], multi_class="ovr")
    assert run.metrics.methods["linear"]["auc"].value == pytest.approx(expected)
    assert run.metrics.verdict.finding == "signal"


def test_labels_that_mean_nothing_get_an_inconclusive_verdict(tmp_path):
    cohort = write_feature_cohort(tmp_path, 60)
    labels = np.random.default_rng(0).permutation(["no", "yes"] * 30)
    write_table(
        cohort / "labels.csv",
        [("patient", "label"), *((f"P{n:02}", v) for n, v in enumerate(labels))],
    )
    run = train(cohort)
    assert run.metrics.verdict.finding == "inconclusive"
    assert "<h1>Inconclusive" in run.report.read_text(encoding="utf-8")


def test_counts_and_leftovers_are_shown_before_the_work_and_recorded(cohort, capsys):
    write_features(cohort / "features/stray.h5", np.ones((3, 16)))
    table = (cohort / "labels.csv").read_text().replace("P01,yes", "P01,NA")
    (cohort / "labels.csv").write_text(table + "ghost,P99,no\n")
    run = train(cohort)
    before_work = capsys.readouterr().out.split("Training")[0]
    assert all(
        text in before_work for text in ("stray", "ghost (row 31)", "P01_a", "no = 12, yes = 11")
    )
    left_out = {
        r["slide"]: r["reason"]
        for r in read_csv(run.folder / "slides.csv")
        if r["status"] != "used"
    }
    assert left_out == {
        "P01_a": "Row 4 has no label.",
        "stray": "No row of the table names it, after any --where.",
    }


def test_features_of_two_kinds_are_refused(cohort):
    write_features(cohort / "features/P03_a.h5", np.ones((3, 17)))
    with pytest.raises(coverslip.InputError, match=r"P03_a.h5 \(17 features.*do not mix"):
        train(cohort)


def test_an_interrupted_run_goes_on_from_its_finished_folds(cohort, monkeypatch):
    unbroken = train(cohort, "unbroken")
    fits, real_fit = [], Linear.fit

    def fit(self, training):
        fits.append(1)
        if len(fits) == 4:
            raise KeyboardInterrupt
        return real_fit(self, training)

    monkeypatch.setattr(Linear, "fit", fit)
    with pytest.raises(KeyboardInterrupt):
        train(cohort)
    assert not (cohort / "run/predictions.csv").exists()
    assert train(cohort).predictions.equals(unbroken.predictions)
    assert len(fits) == 4 + 3
    train(cohort)
    assert len(fits) == 4 + 3


def test_another_run_replaces_a_finished_one_only_when_told_and_only_its_files(cohort):
    first = train(cohort).predictions
    (cohort / "run/heatmaps/mine.txt").write_text("mine")
    with pytest.raises(coverslip.InputError, match="--overwrite"):
        train(cohort, seed=1)
    assert train(cohort).predictions.equals(first)
    train(cohort, method="abmil", settings={"epochs": 1, "members": 1}, overwrite=True)
    assert (cohort / "run/heatmaps/mine.txt").read_text() == "mine"
    assert not list((cohort / "run").rglob("*linear*"))


def test_a_users_own_file_is_never_replaced(cohort):
    (cohort / "slides.csv").write_text("mine")
    with pytest.raises(coverslip.InputError, match="not written by coverslip"):
        train(cohort, out=".", overwrite=True)
    assert (cohort / "slides.csv").read_text() == "mine"


def test_users_text_stays_text_in_the_page_and_the_plots(tmp_path):
    classes = ("<script>x</script>", "高 $a^$ & _b")
    run = train(write_feature_cohort(tmp_path, classes=classes, prefix="=P&#'"), note="<i>mine</i>")
    tags, texts, sources = set(), [], []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.add(tag)
            sources.extend(value for name, value in attrs if name == "src")

        def handle_data(self, data):
            texts.append(data)

    Page().feed(run.report.read_text(encoding="utf-8"))
    assert "script" not in tags
    assert all(text in "".join(texts) for text in (*classes, "<i>mine</i>"))
    assert sources
    assert all(source.startswith("data:") for source in sources)
    plot = ElementTree.parse(run.folder / "figures/confusion-linear.svg")
    assert set(classes) <= set(plot.getroot().itertext())
    assert "\n'=P&#'00," in (run.folder / "predictions.csv").read_text(encoding="utf-8")
    assert json.loads((run.folder / "metrics.json").read_bytes())["task"]["classes"] == list(
        classes
    )
