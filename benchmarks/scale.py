"""Whole commands: their start, their repetition, and how they grow."""

import sys
from argparse import Namespace
from pathlib import Path

import h5py
import numpy as np
from made_up_bags import features_of, square
from mosaics import tissue_squares, write_mosaic
from timing import COVERSLIP, Cost, line, measure

from coverslip.files import write_csv

CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9,) * 2); "
    "import coverslip.__main__"
)


def _compare(what: str, cost: Cost, other: Cost) -> None:
    times = (f"{each.seconds:.2f} s" for each in (cost, other))
    line(what, *times, cost.seconds / other.seconds, cost)


def _write_cohort(folder: Path, patients: int, tiles: int, width: int) -> list[object]:
    """The arguments of `train` for a cohort with sites."""
    rng, rows = np.random.default_rng(0), []
    folder.mkdir()
    for number in range(patients):
        with h5py.File(folder / f"{number}.h5", "w") as file:
            file["features"] = features_of(number, tiles, 0.1, 0.3)[:, :width]
            file["coords"] = square(tiles)
        rows.append((number, number % 2, rng.integers(12)))
    write_csv(table := folder.with_suffix(".csv"), ("patient", "label", "hospital"), rows)
    return ["train", folder, table, "--target", "label", "--out", folder.with_suffix(".run")]


def commands(options: Namespace, work: Path) -> None:
    """Starting, repeating, and predicting for one slide."""
    starts = ([*COVERSLIP, "--help"], [sys.executable, "-c", "import typer"])
    _compare("`--help`, to importing typer", *(min(map(measure, [one] * 7)) for one in starts))

    demo = measure([*COVERSLIP, "demo", "--out", work / "demo"])
    line("`demo`", f"{demo.seconds:.0f} s", "", None, demo)
    slide = write_mosaic(work / "a.svs", tissue_squares(sorted(options.slides.iterdir())), (12, 12))
    cohort = [
        work / "demo/slides",
        work / "demo/slides.csv",
        "--features",
        work / "demo/run/features",
    ]
    asked = {
        "embed": [slide],
        "predict": [work / "demo/run", slide],
        "train": [*cohort, "--target", "grade"],
    }
    first = {}
    for name, arguments in asked.items():
        first[name] = measure(command := [*COVERSLIP, name, *arguments, "--out", work / name])
        _compare(f"`{name}` again, to its first time", measure(command), first[name])
    _compare("`predict` on 2,304 tiles, to `embed`", first["predict"], first["embed"])


def cohorts(_: Namespace, work: Path) -> None:
    """Small bags, with sites and heatmaps, so that the report's share is large."""
    costs = {}
    for patients in (2000, 200):
        train = _write_cohort(folder := work / str(patients), patients, tiles=50, width=256)
        predict = ["predict", train[-1], folder, "--out", folder.with_suffix(".new")]
        costs[patients] = [
            measure([*COVERSLIP, *command]) for command in ([*train, "--method", "abmil"], predict)
        ]
    for name, many, few in zip(("train", "predict"), *costs.values(), strict=True):
        _compare(f"`{name}` with its report, 2,000 slides to 200", many, few)


def beyond_memory(_: Namespace, work: Path) -> None:
    """20 GB of features under a cap of 4 GB, with a short budget."""
    train = _write_cohort(work / "large", patients=612, tiles=8000, width=1024)
    budget = ["--method", "abmil", "--folds", 2, "--set", "epochs=3", "--set", "members=1"]
    cost = measure([sys.executable, "-c", CAPPED, *train, *budget])
    line("`train` on 20 GB, capped at 4 GB", f"{cost.seconds:.0f} s", "", None, cost)
