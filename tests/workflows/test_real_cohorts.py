"""The defaults, on public cohorts."""

import os

import numpy as np
import pandas as pd
import pytest

import coverslip


@pytest.mark.skipif("COVERSLIP_STRESS" not in os.environ, reason="it is part of `make stress`")
def test_lung_subtype_from_microarray_cores(real_data, tmp_path):
    """With 160 patients, the dealing of folds moves the AUC by 0.03, so seeds are averaged."""
    inputs = (real_data / "lung_cores/images", real_data / "lung_cores/labels.csv")
    options = {"target": "subtype", "mpp": 0.5, "features": tmp_path / "features"}
    runs = [coverslip.train(*inputs, out=tmp_path / str(s), seed=s, **options) for s in range(3)]
    assert np.mean([run.metrics.methods["auto"]["auc"].value for run in runs]) >= 0.85


def test_lung_subtype_from_tcga_features(real_data, tmp_path):
    inputs = (real_data / "tcga_bags/features", real_data / "tcga_bags/lung_subtype.csv")
    run = coverslip.train(*inputs, target="subtype", out=tmp_path)
    assert run.metrics.methods["auto"]["auc"].value >= 0.945
    assert run.metrics.verdict.headline == "The slides predict subtype well."
    reliability = run.metrics.reliability["auto"]
    assert reliability.calibration_error <= 0.04
    assert all(0.87 <= share <= 0.94 for share in reliability.coverage.values())


def test_a_lung_model_finds_kidneys_unfamiliar_and_new_lungs_not(real_data, tmp_path):
    bags = real_data / "tcga_bags"
    lungs = pd.read_csv(bags / "lung_subtype.csv")
    held = lungs.patient.isin(lungs.patient.unique()[::4])
    lungs.assign(held=held).to_csv(table := tmp_path / "lungs.csv")
    options = {"target": "subtype", "method": "linear", "where": "held=False"}
    run = coverslip.train(bags / "features", table, out=tmp_path / "run", **options)

    def unfamiliar(slides, out):
        files = [bags / f"features/{slide}.h5" for slide in slides]
        predictions = coverslip.predict(run.folder, files, out=tmp_path / out).predictions
        return np.mean(predictions.unfamiliar == "yes")

    assert unfamiliar(lungs.slide[held], "lung") <= 0.1
    assert unfamiliar(pd.read_csv(bags / "kirc_grade.csv").slide, "kidney") >= 0.8


@pytest.mark.parametrize(
    ("target", "finding"), [("recurred", "inconclusive"), ("progressed", "confounded")]
)
def test_stomach_outcomes_are_not_taken_for_a_signal(real_data, tmp_path, target, finding):
    inputs = (real_data / "tcga_bags/features", real_data / "tcga_bags/stad_recurrence.csv")
    assert coverslip.train(*inputs, target=target, out=tmp_path).metrics.verdict.finding == finding


def test_kidney_grade_and_survival_from_tcga_features(real_data, tmp_path):
    inputs = (real_data / "tcga_bags/features", real_data / "tcga_bags/kirc_grade.csv")
    grade = coverslip.train(*inputs, target="grade", method="linear", out=tmp_path / "grade")
    assert (grade.metrics.task.kind, grade.metrics.verdict.finding) == ("ordinal", "signal")
    death = coverslip.train(
        *inputs, target="death", time_column="death_days", out=tmp_path / "death"
    )
    assert death.metrics.methods["auto"]["concordance"].value >= 0.65
