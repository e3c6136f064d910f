"""What `--max-tiles` costs: the default method on samples of each slide's tiles."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
from made_up_bags import square

import coverslip
from coverslip.features.layout import Layout


def write_thinned(source: Path, folder: Path, most: int) -> float:
    """Give the share of tiles that is kept. Tiles without coordinates lie in their order."""
    kept = total = 0
    for path in source.glob("*.h5"):
        with h5py.File(path) as file, h5py.File(folder / path.name, "w") as thinned:
            features = file["features"][:]
            coords = file["coords"][:] if "coords" in file else square(len(features))
            chosen = set(map(tuple, Layout.around(coords).grid.thinned(most).coords.tolist()))
            thinned["features"] = features[[tuple(corner) in chosen for corner in coords.tolist()]]
        kept, total = kept + len(chosen), total + len(features)
    return kept / total


def main() -> None:
    """Print the headline figure at each limit, averaged over seeds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--target", required=True)
    parser.add_argument("--max-tiles", type=int, nargs="+", required=True)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    for most in options.max_tiles:
        with TemporaryDirectory() as name:
            share, figures = write_thinned(options.features, Path(name), most), []
            for seed in range(options.seeds):
                asked = {"target": options.target, "seed": seed, "out": Path(name) / str(seed)}
                metrics = coverslip.train(name, options.table, quiet=True, **asked).metrics
                figures.append(metrics.methods["auto"][metrics.task.headline].value)
        print(f"At most {most}: {share:.0%} of the tiles, {np.mean(figures):.3f}", flush=True)


if __name__ == "__main__":
    main()
