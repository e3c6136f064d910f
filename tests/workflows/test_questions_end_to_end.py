import numpy as np
import pytest
from cohorts import WIDTH, square_coords, write_features, write_table
from scipy.stats import spearmanr

import coverslip


def write_cohort(folder, seed):
    rng = np.random.default_rng(seed)
    rows = [("slide", "patient", "grade", "burden", "death", "days", "block")]
    for number, severity in enumerate(rng.normal(size=72)):
        event, dropout = rng.exponential(400 * np.exp(-2 * severity)), rng.exponential(1500)
        outcome = ("Dead" if event < dropout else "Alive", round(min(event, dropout)))
        for block in "ab":
            features = rng.normal(size=(6, WIDTH)) + 2 * severity * (np.arange(WIDTH) < 4)
            features[:, -1] += 3 * (block == "b")
            write_features(folder / f"features/P{number}_{block}.h5", features, square_coords(6))
            grade = f"G{1 + np.digitize(severity, [-0.5, 0.5])}"
            rows.append(
                (f"P{number}_{block}", f"P{number}", grade, 5 * np.exp(severity), *outcome, block)
            )
    return folder / "features", write_table(folder / "labels.csv", rows)


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    return [write_cohort(tmp_path_factory.mktemp("graded"), seed) for seed in range(2)]


@pytest.mark.parametrize(
    ("asked", "kind", "columns", "figure"),
    [
        ({"target": "grade"}, "ordinal", ["p_G1", "p_G2", "p_G3"], "confusion-linear"),
        ({"target": "grade", "merge": "high=G2,G3"}, "binary", ["p_G1", "p_high"], "roc"),
        ({"target": "burden"}, "regression", [], "scatter-linear"),
        (
            {"target": "burden", "cut": [3, 8], "order": "low,mid,high", "leave_out": "mid"},
            "binary",
            ["p_high", "p_low"],
            "roc",
        ),
        ({"target": "death", "time_column": "days"}, "survival", [], "kaplan-meier-linear"),
        (
            {"target": "death", "time_column": "days", "horizon": 300},
            "binary",
            ["p_no", "p_yes"],
            "roc",
        ),
        ({"target": "block", "per": "slide"}, "binary", ["p_a", "p_b"], "roc"),
    ],
)
def test_a_question_is_trained_repeated_and_asked_of_a_new_cohort(
    cohorts, tmp_path, asked, kind, columns, figure
):
    old, (new, new_labels) = cohorts
    run = coverslip.train(*old, out=tmp_path / "run", method="linear", folds=3, **asked)
    assert (run.metrics.task.kind, run.metrics.verdict.finding) == (kind, "signal")
    assert [name for name in run.predictions if name.startswith("p_")] == columns
    assert (run.folder / f"figures/{figure}.svg").exists()
    again = coverslip.train(*old, out=tmp_path / "again", recipe=run.folder / "settings.toml")
    assert again.predictions.equals(run.predictions)
    external = coverslip.predict(
        run.folder, new, labels=new_labels, ids_differ=True, out=tmp_path / "new"
    )
    assert external.metrics.verdict.finding == "signal"
    unlabelled = coverslip.predict(run.folder, new / "P0_a.h5", out=tmp_path / "one")
    assert list(unlabelled.predictions) == [*run.predictions, "unfamiliar", "seen_in_training"]


def test_values_are_predicted_in_their_own_units(cohorts, tmp_path):
    run = coverslip.train(*cohorts[0], target="burden", out=tmp_path, method="linear")
    table = run.predictions
    assert np.median(table.prediction / table.label) == pytest.approx(1, abs=0.1)
    assert run.metrics.methods["linear"]["spearman"].value == pytest.approx(
        spearmanr(table.label, table.prediction).statistic
    )


def test_slides_are_scored_alone_but_held_out_and_resampled_by_patient(cohorts, tmp_path):
    runs = {
        per: coverslip.train(
            *cohorts[0], target="grade", per=per, out=tmp_path / per, method="linear"
        )
        for per in ("patient", "slide")
    }
    table = runs["slide"].predictions
    assert (table.slide.nunique(), set(table.groupby("patient").fold.nunique())) == (144, {1})
    of_patients, of_slides = (run.metrics.methods["linear"]["accuracy"] for run in runs.values())
    assert of_slides.high - of_slides.low > 0.8 * (of_patients.high - of_patients.low)


def test_a_patients_label_goes_only_to_tumour_slides_of_one_kind(tmp_path, capsys):
    rng = np.random.default_rng(0)
    for number in range(10):
        for slide in ("01Z-00-DX1", "01A-01-TS1", "11A-01-BS1"):
            write_features(
                tmp_path / f"features/TCGA-AA-000{number}-{slide}.h5", rng.normal(size=(3, WIDTH))
            )
    table = write_table(
        tmp_path / "t.csv", [("patient", "y"), *((f"TCGA-AA-000{n}", n % 2) for n in range(10))]
    )

    def used(result):
        return {outcome.slide[13:] for outcome in result.slides if outcome.status == "used"}

    def train(out, **options):
        return coverslip.train(
            tmp_path / "features", table, target="y", out=tmp_path / out, method="linear", **options
        )

    assert used(train("default")) == {"01Z-00-DX1"}
    said = capsys.readouterr().out
    assert "of normal tissue (10)" in said
    assert "frozen, not diagnostic (10)" in said
    assert used(train("frozen", slide_kind="frozen")) == {"01A-01-TS1"}
    assert used(
        coverslip.predict(tmp_path / "frozen", tmp_path / "features", out=tmp_path / "new")
    ) == {"01A-01-TS1"}
    assert len(used(train("all", slide_kind="all", keep_normal=True))) == 3
