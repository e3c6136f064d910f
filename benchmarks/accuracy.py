"""Some methods on one question, averaged over seeds."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import coverslip


def main() -> None:
    """Print each method's headline figure, and the checks of the first."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--target", required=True)
    parser.add_argument("--split", default="patient")
    parser.add_argument("--method", nargs="+", default=["auto", "linear"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    asked = {key: getattr(options, key) for key in ("target", "split", "method")}
    asked["settings"] = dict(setting.split("=") for setting in options.set)
    runs = []
    for seed in range(options.seeds):
        with TemporaryDirectory() as out:
            run = coverslip.train(
                options.features, options.table, out=out, seed=seed, quiet=True, **asked
            )
            runs.append(metrics := run.metrics)
        print(f"Seed {seed}: {metrics.verdict.headline}")
        if sites := metrics.sites:
            print("  " + "; ".join(f"{k} {of.brief}" for k, of in sites if of and k != "cases"))
        if of := metrics.reliability.get(options.method[0]):
            shares = ", ".join(f"{name} {share:.1%}" for name, share in of.coverage.items())
            print(f"  calibration error {of.calibration_error:.3f}; sets hold {shares}", flush=True)
    for name in options.method:
        values = [metrics.methods[name][metrics.task.headline].value for metrics in runs]
        print(f"{name}: {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})")


if __name__ == "__main__":
    main()
