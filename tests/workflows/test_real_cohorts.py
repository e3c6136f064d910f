"""The defaults, on public cohorts."""

import coverslip


def held_out_auc(inputs, table, out, **options):
    run = coverslip.train(inputs, table, target="subtype", out=out, **options)
    return run.metrics.methods["auto"]["auc"].value


def test_lung_subtype_from_microarray_cores(real_data, tmp_path):
    cores = real_data / "lung_cores"
    assert held_out_auc(cores / "images", cores / "labels.csv", tmp_path, mpp=0.5) >= 0.85


def test_lung_subtype_from_tcga_features(real_data, tmp_path):
    bags = real_data / "tcga_bags"
    assert held_out_auc(bags / "features", bags / "lung_subtype.csv", tmp_path) >= 0.945
