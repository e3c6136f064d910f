"""Times the whole `embed` command beside its peers, on one folder of slides, in one run."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
from timing import Cost, measure

HERE = Path(__file__).parent


def tiles_and_cost(command: list[object]) -> tuple[int, Cost]:
    """Run a command whose "{out}" is a new folder, and count the tiles that it encoded."""
    with TemporaryDirectory() as out:
        cost = measure([out if part == "{out}" else part for part in command])
        tiles = 0
        for path in Path(out).rglob("*.h5"):
            with h5py.File(path) as file:
                tiles += len(file["features"])
    return tiles, cost


def main() -> None:
    """Print a table of rates, and coverslip's ratio to each."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path, help="a folder of slides that state their resolution")
    parser.add_argument("--lazyslide", metavar="PYTHON", help="the Python that has LazySlide")
    parser.add_argument("--repeats", type=int, default=2, help="the fastest of these counts")
    options = parser.parse_args()

    ours = [sys.executable, "-m", "coverslip", "embed", options.slides, "--out", "{out}"]
    peer_arguments = [options.slides, "{out}"]
    commands = {
        "coverslip": [*ours, "--device", "cpu"],
        "coverslip, float32": [*ours, "--device", "cpu", "--precision", "float32"],
        "OpenSlide and PyTorch": [sys.executable, HERE / "baseline_embed.py", *peer_arguments],
    }
    if options.lazyslide:
        commands["LazySlide"] = [options.lazyslide, HERE / "lazyslide_embed.py", *peer_arguments]

    print("| Command | Tiles | Seconds | Tiles/s | Peak GB | coverslip is faster by |")
    print("|---|---|---|---|---|---|")
    rates = {}
    for name, command in commands.items():
        # The first repeat also downloads weights and prepares encoders.
        tiles, cost = min(tiles_and_cost(command) for _ in range(options.repeats))
        rates[name] = tiles / cost.seconds
        print(
            f"| {name} | {tiles:,} | {cost.seconds:.1f} | {rates[name]:.1f} | {cost.gigabytes:.2f} "
            f"| {rates['coverslip'] / rates[name]:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
