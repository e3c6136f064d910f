"""Whether an encoder that SimCLR tuned on a quarter of the patients serves the rest better."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import coverslip


def main() -> None:
    """Print the held-out loss, and the default method's figure with each encoder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path)
    parser.add_argument("table", type=Path, help="a CSV with the columns slide and patient")
    parser.add_argument("--target", required=True)
    parser.add_argument("--backbone", required=True, help="a timm model")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--mpp", type=float)
    options = parser.parse_args()
    table, shared = pd.read_csv(options.table, dtype=str), {"mpp": options.mpp, "quiet": True}
    taught = table.patient.isin(table.patient.unique()[::4])
    with TemporaryDirectory() as work:
        tuned = coverslip.pretrain(
            options.slides,
            labels=table[taught],
            out=Path(work, "encoder"),
            backbone=options.backbone,
            settings=dict(setting.split("=") for setting in options.set),
            **shared,
        )
        print(f"Held-out loss: {tuned.loss_before:.2f}, then {tuned.loss_after:.2f}", flush=True)
        for name, encoder in (
            ("As published", f"timm:{options.backbone}"),
            ("Tuned", tuned.folder),
        ):
            asked = {"target": options.target, "encoder": str(encoder), "out": Path(work, name)}
            metrics = coverslip.train(options.slides, table[~taught], **asked, **shared).metrics
            figure = metrics.methods["auto"][metrics.task.headline]
            print(f"{name}, on {metrics.patients} patients: {figure}", flush=True)


if __name__ == "__main__":
    main()
