"""Times every bag method's prediction for a slide of 10,000 tiles, and of ten times as many."""

import sys
import time
from pathlib import Path

import numpy as np
from timing import measure

from coverslip.features.bag import Bag
from coverslip.features.case import Case
from coverslip.features.layout import Layout
from coverslip.methods.base import Training
from coverslip.methods.registry import METHODS
from coverslip.tasks.classification import Classification

WIDTH, SIDE, SIZES = 1024, 256, (10_000, 100_000)


def random_case(tiles: int, rng: np.random.Generator) -> Case:
    """A square of tissue, at two scales."""
    across = int(np.ceil(np.sqrt(tiles)))
    fine = SIDE * np.column_stack(np.divmod(np.arange(tiles), across))
    bags = []
    for coords, side in (
        (fine, SIDE),
        (np.unique(fine // (4 * SIDE), axis=0) * 4 * SIDE, 4 * SIDE),
    ):
        features = rng.standard_normal((len(coords), WIDTH), np.float32)
        bags.append(
            Bag.of(
                "slide", Path(), features, Layout(coords, side, across * SIDE, across * SIDE, side)
            )
        )
    return Case("patient", (bags[0],), (bags[1],))


def time_one(name: str) -> None:
    """Print a default-sized model's time on each size."""
    rng, kind = np.random.default_rng(0), METHODS[name]
    task = Classification(target="any", kind="multiclass", classes=("a", "b"))
    training = Training([random_case(16, rng) for _ in range(10)], np.arange(10) % 2, task, seed=0)
    model = kind(**{"epochs": 1} if "epochs" in kind.model_fields else {}).fit(training).model
    for tiles in SIZES:
        case, started = random_case(tiles, rng), time.perf_counter()
        model.predict(case)
        print(time.perf_counter() - started)


def main() -> None:
    """Each method runs in a process of its own, whose peak includes the features themselves."""
    print("| Method | 10,000 tiles, seconds | 100,000 tiles | Ratio | Peak GB |")
    print("|---|---|---|---|---|")
    for name, kind in METHODS.items():
        if kind().needs.features:
            cost = measure([sys.executable, __file__, name])
            small, large = map(float, cost.output.split()[-2:])
            print(
                f"| `{name}` | {small:.2f} | {large:.2f} | {large / small:.0f} "
                f"| {cost.gigabytes:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    time_one(sys.argv[1]) if len(sys.argv) > 1 else main()
