"""How many marked cores `cores` finds, within three quarters of a radius."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import linear_sum_assignment

import coverslip


def recall_and_precision(folder: Path) -> tuple[float, float]:
    """Each picture has a JSON file of its name, with every core's x, y and radius."""
    with TemporaryDirectory() as out:
        found, hits, marked = coverslip.cores(folder, out=out, quiet=True).cores, 0, 0
    for path in folder.glob("*.json"):
        marks = json.loads(path.read_text())
        ours = np.array([(core.x, core.y) for core in found if core.slide == path.stem])
        theirs = np.array([(mark["x"], mark["y"]) for mark in marks])
        near = np.linalg.norm(theirs[:, None] - ours, axis=2) <= 0.75 * marks[0]["radius"]
        hits, marked = hits + near[linear_sum_assignment(~near)].sum(), marked + len(marks)
    return hits / marked, hits / len(found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    shares = recall_and_precision(parser.parse_args().folder)
    print("{:.1%} of marked cores are found, and {:.1%} of those found are marked".format(*shares))
