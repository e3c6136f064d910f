"""Times every bag method's prediction for a slide of 10,000 tiles, and of ten times as many."""

import sys
import time

import numpy as np
from made_up_bags import case_of, features_of
from timing import measure

from coverslip.methods.base import Training
from coverslip.methods.registry import METHODS
from coverslip.tasks.classification import Classification

SIZES = (10_000, 100_000)


def time_one(name: str) -> None:
    """Print a default-sized model's time on each size."""
    kind = METHODS[name]
    task = Classification(target="any", kind="multiclass", classes=("a", "b"))
    training = Training(
        [case_of(features_of(seed, 16, 0, 0)) for seed in range(10)],
        np.arange(10) % 2,
        task,
        seed=0,
    )
    model = kind(**{"epochs": 1} if "epochs" in kind.model_fields else {}).fit(training).model
    for tiles in SIZES:
        case, started = case_of(features_of(0, tiles, 0, 0)), time.perf_counter()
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
