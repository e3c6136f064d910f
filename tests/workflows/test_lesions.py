"""Whether heatmaps point at what was planted."""

import json

import cv2
import numpy as np
import pandas as pd
import pytest
from cohorts import narrow, write_table
from sklearn.metrics import roc_auc_score

import coverslip
from coverslip.slides.annotation_files import read_annotations
from coverslip.slides.drawing import Nuclei
from coverslip.slides.synthetic import draw_slide, write_pyramid

PATIENTS, SIDE = 24, 80
BAG_METHODS, TILE_METHODS = (
    ("auto", "mcbat", "context-fusion"),
    ("fca-former", "rca-msag", "secanet"),
)


@pytest.fixture(scope="module")
def lesions(tmp_path_factory):
    """A run, and the lesion of each slide that has one."""
    folder, masks = tmp_path_factory.mktemp("lesions"), {}
    (folder / "drawn").mkdir()
    for number in range(PATIENTS):
        lesion = Nuclei(density=26, radius=8, darkness=1.4) if number % 2 else None
        drawn = draw_slide(np.random.default_rng(number), (640, 896), lesion)
        write_pyramid(folder / f"slides/s{number}.tif", drawn.pixels)
        if lesion:
            masks[f"s{number}"] = drawn.lesion
            found, _ = cv2.findContours(
                drawn.lesion.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
            )
            rings = [[contour[:, 0].tolist()] for contour in found if len(contour) > 3]
            shape = {"type": "MultiPolygon", "coordinates": rings}
            (folder / f"drawn/s{number}.json").write_text(json.dumps(shape))
    rows = [(f"s{number}", "yes" if number % 2 else "no") for number in range(PATIENTS)]
    settings = {
        f"{name}.{key}": value
        for name in TILE_METHODS
        for key, value in narrow(name, input_size=64, epochs=8, batch_size=16).items()
    }
    run = coverslip.train(
        folder / "slides",
        write_table(folder / "labels.csv", [("patient", "lesion"), *rows]),
        target="lesion",
        method=(*BAG_METHODS, *TILE_METHODS),
        settings=settings | {"mcbat.hidden": 128, "context-fusion.members": 2},
        tile_size=SIDE,
        folds=2,
        annotations=folder / "drawn",
        out=folder / "run",
    )
    return run, masks


@pytest.mark.parametrize("method", [*BAG_METHODS, *TILE_METHODS])
def test_tile_scores_find_the_lesion(lesions, method):
    run, masks = lesions
    aucs = []
    for slide, mask in masks.items():
        table = pd.read_csv(run.folder / f"heatmaps/{slide}.tiles.csv")
        inside = [
            mask[y : y + SIDE, x : x + SIDE].mean() > 0.5 for x, y in table[["x", "y"]].values
        ]
        aucs.append(roc_auc_score(inside, table.filter(regex=f"^{method} ").iloc[:, -1]))
    assert np.mean(aucs) >= 0.9
    assert run.metrics.agreement["unclassified"][method].auc == pytest.approx(
        np.mean(aucs), abs=0.02
    )


def test_the_tissue_outline_has_the_area_of_the_tissue(lesions):
    drawn = draw_slide(np.random.default_rng(0), (640, 896))
    found = read_annotations(lesions[0].folder / "heatmaps/s0.geojson").regions["Tissue"]
    assert found.area == pytest.approx(drawn.tissue.sum(), rel=0.1)
