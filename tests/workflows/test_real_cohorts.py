"""The defaults, on public cohorts."""

import numpy as np

import coverslip


def test_lung_subtype_from_microarray_cores(real_data, tmp_path):
    """With 160 patients, the dealing of folds moves the AUC by 0.03, so seeds are averaged."""
    inputs = (real_data / "lung_cores/images", real_data / "lung_cores/labels.csv")
    options = {"target": "subtype", "mpp": 0.5, "features": tmp_path / "features"}
    runs = [coverslip.train(*inputs, out=tmp_path / str(s), seed=s, **options) for s in range(4)]
    assert np.mean([run.metrics.methods["auto"]["auc"].value for run in runs]) >= 0.85


def test_lung_subtype_from_tcga_features(real_data, tmp_path):
    inputs = (real_data / "tcga_bags/features", real_data / "tcga_bags/lung_subtype.csv")
    run = coverslip.train(*inputs, target="subtype", out=tmp_path)
    assert run.metrics.methods["auto"]["auc"].value >= 0.945


def test_kidney_grade_and_survival_from_tcga_features(real_data, tmp_path):
    inputs = (real_data / "tcga_bags/features", real_data / "tcga_bags/kirc_grade.csv")
    grade = coverslip.train(*inputs, target="grade", method="linear", out=tmp_path / "grade")
    assert (grade.metrics.task.kind, grade.metrics.verdict.finding) == ("ordinal", "signal")
    death = coverslip.train(
        *inputs, target="death", time_column="death_days", out=tmp_path / "death"
    )
    assert death.metrics.methods["auto"]["concordance"].value >= 0.65
