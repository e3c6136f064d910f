"""What splitting after tiling does to a figure, with true labels and with shuffled ones."""

import argparse
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

FOLDS = 5


def main() -> None:
    """Print the AUC over tiles of one classifier under each split."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("table", type=Path, help="a CSV with the columns slide and patient")
    parser.add_argument("--target", required=True, help="a column with two classes")
    options = parser.parse_args()
    table = pd.read_csv(options.table, dtype=str).dropna(subset=options.target)
    bags = []
    for slide in table.slide:
        with h5py.File(options.features / f"{slide}.h5") as file:
            bags.append(np.asarray(file["features"], np.float32))
    of_slide, names = pd.factorize(table.patient)
    tiles, patients = np.concatenate(bags), np.repeat(of_slide, list(map(len, bags)))
    true = pd.factorize(table.groupby("patient")[options.target].first()[names])[0]
    classifier = make_pipeline(StandardScaler(), KNeighborsClassifier(15, weights="distance"))
    splits = [
        list(KFold(FOLDS, shuffle=True, random_state=0).split(tiles)),
        list(GroupKFold(FOLDS, shuffle=True, random_state=0).split(tiles, groups=patients)),
    ]
    print(f"{len(names)} patients, {len(tiles):,} tiles")
    print("| Labels | Split by tile | Split by patient |\n|---|---|---|")
    for name, labels in (("True", true), ("Shuffled", np.random.default_rng(0).permutation(true))):
        scores = (
            cross_val_predict(classifier, tiles, labels[patients], cv=s, method="predict_proba")
            for s in splits
        )
        aucs = (f"{roc_auc_score(labels[patients], held_out[:, 1]):.3f}" for held_out in scores)
        print(f"| {name} | {' | '.join(aucs)} |")


if __name__ == "__main__":
    main()
