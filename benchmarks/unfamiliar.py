"""How often a model marks patients as unfamiliar: new ones of its own kind, and another kind."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import coverslip


def main() -> None:
    """Train on three quarters of a cohort, and score the rest and the other cohort."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("table", type=Path, help="a CSV with the columns slide and patient")
    parser.add_argument("other", type=Path, help="the same, of another tissue")
    parser.add_argument("--target", required=True)
    options = parser.parse_args()
    own, other = (pd.read_csv(path, dtype=str) for path in (options.table, options.other))
    held = own.patient.isin(own.patient.unique()[::4])
    with TemporaryDirectory() as work:
        asked = {"target": options.target, "method": "linear", "quiet": True}
        run = coverslip.train(options.features, own[~held], out=Path(work, "run"), **asked)
        for name, table in (("held out", own[held]), ("other", other)):
            files = [options.features / f"{slide}.h5" for slide in table.slide]
            scored = coverslip.predict(run.folder, files, out=Path(work, name), quiet=True)
            marked = scored.predictions.unfamiliar == "yes"
            print(f"{name}: {marked.mean():.0%} of {len(marked)} patients")


if __name__ == "__main__":
    main()
