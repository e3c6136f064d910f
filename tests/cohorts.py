"""Small cohorts with a known truth."""

import csv
import os
from pathlib import Path

import h5py
import numpy as np

from coverslip.features.bag import Bag
from coverslip.features.case import Case
from coverslip.features.layout import Layout
from coverslip.methods.base import Training
from coverslip.slides.drawing import Nuclei
from coverslip.slides.synthetic import draw_slide, write_pyramid
from coverslip.tasks.classification import Classification
from coverslip.tasks.ordinal import Ordinal
from coverslip.tasks.regression import Regression
from coverslip.tasks.survival import Survival

WIDTH = 16
SIDE = 256


def task_of(classes=2):
    if classes == 2:
        return Classification(target="label", kind="binary", classes=("no", "yes"), positive="yes")
    return Classification(target="label", kind="multiclass", classes=tuple("abcdefgh"[:classes]))


def square_coords(tiles):
    across = int(np.ceil(np.sqrt(tiles)))
    return SIDE * np.column_stack([np.arange(tiles) % across, np.arange(tiles) // across])


def bag_of(features, name="slide", coords=None, side=SIDE):
    features = np.asarray(features, np.float32)
    coords = square_coords(len(features)) if coords is None else np.asarray(coords)
    layout = Layout(coords, side, *(int(far) + side for far in coords.max(axis=0)), step=side)
    return Bag.of(name, Path(name), features, layout)


class PaintedTiles:
    """Stands in for a tile cache, whose source is the tiles' pixels by their corners."""

    def read(self, source, grid):
        return (source[x, y] for x, y in grid.coords.tolist())


def painted(features):
    """Tiles whose colour is their first three features, on a texture of the rest."""
    texture = np.resize(features[:, 3:].T, (16, len(features))).T.reshape(-1, 4, 4, 1)
    levels = 128 + 24 * features[:, None, None, :3] + 6 * texture
    return np.clip(levels, 0, 255).astype(np.uint8)


def case_of(features, patient="patient", coords=None, coarse=None, pixels=None):
    """One slide at two scales, and as pixels. By default a coarse tile is its children's mean."""
    bag = bag_of(features, patient, coords)
    cells, family = np.unique(bag.layout.coords[:, ::-1] // (4 * SIDE), axis=0, return_inverse=True)
    if coarse is None:
        coarse = [bag.features()[family == parent].mean(axis=0) for parent in range(len(cells))]
    context = bag_of(coarse, patient, 4 * SIDE * cells[:, ::-1], 4 * SIDE)
    pixels = painted(bag.features()) if pixels is None else pixels
    source = dict(zip(map(tuple, bag.layout.coords.tolist()), pixels, strict=True))
    return Case(patient, (bag,), (context,), (source,), PaintedTiles())


def planted_features(rng, label, tiles, signal=3.0, share=0.4):
    """Noise in which the first tiles lean along an axis of the label's own."""
    features = rng.normal(size=(tiles, WIDTH))
    features[: max(1, round(share * tiles)), label] += signal
    return features


def cohort_of(patients=40, classes=2, seed=0, signal=3.0):
    rng = np.random.default_rng(seed)
    targets = np.arange(patients) % classes
    cases = [
        case_of(planted_features(rng, label, rng.integers(5, 25), signal), f"P{index:03}")
        for index, label in enumerate(targets)
    ]
    return Training(cases, targets, task_of(classes), seed=seed)


def graded_cohort(kind, patients):
    """Each patient has a severity, which their tiles show and their label follows."""
    rng = np.random.default_rng(0)
    severity = rng.normal(size=patients)
    lean = 2.5 * (np.arange(WIDTH) < 4)
    cases = [case_of(rng.normal(size=(8, WIDTH)) + one * lean) for one in severity]
    event, dropout = rng.exponential(np.exp(-2 * severity)), rng.exponential(4, patients)
    task, targets = {
        "ordinal": (
            Ordinal(target="t", classes=("a", "b", "c")),
            np.digitize(severity, [-0.5, 0.5]),
        ),
        "regression": (Regression(target="t"), 50 * np.exp(severity)),
        "survival": (
            Survival(target="t", time_column="days"),
            np.c_[np.minimum(event, dropout), event < dropout],
        ),
    }[kind]
    return Training(cases, targets, task, seed=0)


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_features(path, features, coords=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file["features"] = features
        if coords is not None:
            file["coords"] = coords


def write_feature_cohort(folder, patients=24, classes=("no", "yes"), seed=0, prefix="P"):
    """`features/` as another tool might write it, and `labels.csv`."""
    rng = np.random.default_rng(seed)
    rows = [("slide", "patient", "label")]
    for index in range(patients):
        patient, label = f"{prefix}{index:02}", index % len(classes)
        for block in "ab" if index % 5 == 0 else "a":
            features = planted_features(rng, label, 12)
            write_features(
                folder / "features" / f"{patient}_{block}.h5", features, square_coords(12)
            )
            rows.append((f"{patient}_{block}", patient, classes[label]))
    write_table(folder / "labels.csv", rows)
    return folder


def write_slide(path, seed=0, *, high=False, mpp=0.5, shape=(512, 768)):
    lesion = Nuclei(density=26, radius=8, darkness=1.4) if high else None
    drawn = draw_slide(np.random.default_rng(seed), shape, lesion, lesion_share=0.6)
    write_pyramid(path, drawn.pixels, mpp)
    return drawn


def write_slide_cohort(folder, patients, first_seed=0):
    rows = [("slide", "patient", "grade")]
    for seed in range(first_seed, first_seed + patients):
        write_slide(folder / "slides" / f"scan{seed:03}.tif", seed, high=seed % 2)
        rows.append((f"scan{seed:03}", f"person{seed:03}", "high" if seed % 2 else "low"))
    write_table(folder / "labels.csv", rows)
    return folder


def damage_a_tile(path):
    """Overwrite the middle of one JPEG tile of level 0, leaving the file's structure whole."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages[0]
        offset, length = max(
            zip(page.dataoffsets, page.databytecounts, strict=True), key=lambda t: t[1]
        )
    with path.open("r+b") as file:
        file.seek(offset + length // 2)
        file.write(b"\xff\xd9" * 50)


NARROW_TILE_NETWORKS = {
    "fca-former": {"depths": (1, 1, 1, 1), "widths": (8, 8, 8, 32, 32)},
    "rca-msag": {"depths": (1, 1, 1, 1), "widths": (4, 4, 8, 8), "dropout": 0.1},
    "secanet": {"depths": (1, 1, 1, 1), "widths": (4, 4, 8, 8)},
    "classifier": {"network": "timm:test_resnet"},
}


def narrow(name, **settings):
    """The settings of a tile network that trains in seconds."""
    quick = {"pretrained": False, "compiled": False, "input_size": 32, "micro_batch_size": 32}
    return (
        NARROW_TILE_NETWORKS[name]
        | quick
        | {"learning_rate": 3e-3, "mixed_precision": False}
        | settings
    )


class Trap:
    """Unpickling this makes a folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)
