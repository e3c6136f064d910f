"""Every ratio of coverslip's speed, with peak memory, from one run. It needs Linux."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import encoding_speed
import scale
import training_speed
from timing import HEADER

PARTS = {
    "peers": encoding_speed.against_peers,
    "other-inputs": encoding_speed.other_inputs,
    "huge-slides": encoding_speed.huge_slides,
    "training": training_speed.sampled_bags,
    "commands": scale.commands,
    "cohorts": scale.cohorts,
    "beyond-memory": scale.beyond_memory,
}


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path, help="a folder of slides that were scanned at 40x")
    parser.add_argument("images", type=Path, help="a folder of small images at 20x")
    parser.add_argument("--lazyslide", metavar="PYTHON", help="the Python that has LazySlide")
    parser.add_argument("--batch-sizes", type=int, nargs="*", default=[1, 8], help="besides 32")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    options = parser.parse_args()
    print(HEADER)
    for name in options.only:
        with TemporaryDirectory() as work:
            PARTS[name](options, Path(work))


if __name__ == "__main__":
    main()
