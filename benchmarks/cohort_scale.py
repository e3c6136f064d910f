"""Times the whole `train` command on a cohort of feature files, and on ten times as many."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
from timing import measure

from coverslip.files import write_csv

WIDTH, SITES = 256, 12


def write_cohort(folder: Path, patients: int) -> None:
    """Each slide is a ragged 8 by 8 square of tiles."""
    rng, rows = np.random.default_rng(0), []
    cells = np.array(list(np.ndindex(8, 8)))
    for number in range(patients):
        coords = 256 * cells[rng.random(len(cells)) < 0.8]
        with h5py.File(folder / f"{number}.h5", "w") as file:
            file["coords"] = coords
            file["features"] = (
                rng.standard_normal((len(coords), WIDTH), np.float32) + number % 2 / 100
            )
        rows.append((number, number % 2, rng.integers(SITES), rng.integers(40, 90)))
    write_csv(folder / "labels.csv", ("patient", "label", "hospital", "age"), rows)


def main() -> None:
    """Print the time, the memory and the size of the report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, nargs="+", default=[200, 2000])
    print("| Patients | Seconds | Peak GB | report.html, MB |\n|---|---|---|---|")
    for patients in parser.parse_args().patients:
        with TemporaryDirectory() as name:
            write_cohort(folder := Path(name), patients)
            options = ["--target", "label", "--method", "linear", "--covariate", "age"]
            inputs = [folder, folder / "labels.csv", "--out", folder / "run"]
            cost = measure([sys.executable, "-m", "coverslip", "train", *inputs, *options])
            size = (folder / "run/report.html").stat().st_size / 1e6
        print(
            f"| {patients:,} | {cost.seconds:.0f} | {cost.gigabytes:.2f} | {size:.1f} |", flush=True
        )


if __name__ == "__main__":
    main()
