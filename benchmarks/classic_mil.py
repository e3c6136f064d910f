"""`abmil` on the five classic multiple-instance sets, by 10 folds, beside the published MI-Net."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np

import coverslip
from coverslip.files import write_csv

MI_NET = {"musk1": 88.7, "musk2": 85.9, "fox": 62.2, "tiger": 83.0, "elephant": 86.2}


def accuracy(path: Path) -> float:
    """In percent. The file has instances `X`, each one's `bag`, and labels `y`."""
    data = np.load(path)
    bags, first = np.unique(data["bag"], return_index=True)
    labels = data["y"] if len(data["y"]) == len(bags) else data["y"][first]
    with TemporaryDirectory() as folder:
        root = Path(folder)
        for bag in bags:
            with h5py.File(root / f"{bag}.h5", "w") as file:
                file["features"] = data["X"][data["bag"] == bag]
        write_csv(
            root / "labels.csv", ("slide", "patient", "y"), zip(bags, bags, labels, strict=True)
        )
        run = coverslip.train(
            root,
            root / "labels.csv",
            target="y",
            out=root / "run",
            method="abmil",
            folds=10,
            quiet=True,
        )
        return 100 * run.metrics.methods["abmil"]["accuracy"].value


def main() -> None:
    """Print each set's accuracy, and the means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with musk1.npz and the others")
    folder = parser.parse_args().folder
    ours = {name: accuracy(folder / f"{name}.npz") for name in MI_NET}
    print("| | " + " | ".join(MI_NET) + " | Mean |\n" + "|---" * 7 + "|")
    for name, row in (("`abmil`", list(ours.values())), ("MI-Net", list(MI_NET.values()))):
        print(f"| {name} | " + " | ".join(f"{value:.1f}" for value in [*row, np.mean(row)]) + " |")


if __name__ == "__main__":
    main()
