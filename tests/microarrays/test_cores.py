import os

import cv2
import numpy as np
import pytest
from cohorts import write_table
from core_finding import recall_and_precision
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import coverslip
from coverslip.files import read_csv
from coverslip.microarrays.grid import find_grid
from coverslip.microarrays.layout import read_layout
from coverslip.slides.drawing import Nuclei, Stain, draw_tissue
from coverslip.slides.opening import open_slide
from coverslip.slides.synthetic import write_pyramid

ROWS, COLUMNS, PITCH, RADIUS = 4, 6, 380, 150
BLANK, FALLEN = (0, 0), {(1, 2), (3, 5), (2, 0)}
SHEET = [
    [f"P{row}{column}" * ((row, column) != BLANK) for column in range(COLUMNS)]
    for row in range(ROWS)
]


def positions(places, rng, *, degrees, pitch=PITCH, gap_after=2):
    """Two blocks with half a step between them, tilted and bent, with every core a little off."""
    rows, columns = np.transpose(places)
    points = columns + 0.5 * (columns > gap_after) + 1j * (rows + 0.004 * columns**2)
    points = points + [1, 1j] @ rng.normal(0, 0.03, (2, len(places)))
    points *= pitch * np.exp(1j * np.radians(degrees))
    centres = np.column_stack([points.real, points.imag])
    return centres - centres.min(axis=0) + 0.7 * pitch


@pytest.fixture(scope="module")
def array(tmp_path_factory):
    """A slide, and each core's centre by its patient. Odd columns have large nuclei."""
    rng = np.random.default_rng(0)
    places = [place for place in np.ndindex(ROWS, COLUMNS) if place not in {BLANK, *FALLEN}]
    centres = positions(places, rng, degrees=6).round().astype(int)
    pixels = np.full((*(centres.max(axis=0)[::-1] + 300), 3), 242, np.uint8)
    disc = cv2.circle(np.zeros((2 * RADIUS,) * 2, np.uint8), (RADIUS,) * 2, RADIUS, 1, -1) > 0
    for (_, column), (x, y) in zip(places, centres - RADIUS, strict=True):
        nuclei = Nuclei(26, radius=8, darkness=1.4) if column % 2 else Nuclei(6, radius=4)
        drawn = draw_tissue(rng, disc, [(nuclei, disc)], Stain.varied(rng, 0.2))
        pixels[y : y + 2 * RADIUS, x : x + 2 * RADIUS][disc] = drawn[disc]
    write_pyramid(path := tmp_path_factory.mktemp("array") / "tma.tif", pixels)
    return path, {SHEET[r][c]: centre for (r, c), centre in zip(places, centres, strict=True)}


def split(array, folder, sheet=SHEET, **options):
    layout = write_table(folder / "layout.csv", sheet)
    return coverslip.cores(array[0], layout=layout, out=folder / "out", **options)


def assert_right_patients(result, truth):
    found = {result.patients[core.name]: (core.x, core.y) for core in result.cores}
    assert set(found) == set(truth)
    assert max(np.linalg.norm(truth[name] - found[name]) for name in truth) < 0.1 * RADIUS


def test_one_slide_and_a_layout_sheet_become_a_model(array, tmp_path):
    # A fallen core lies opposite the blank place, so the array would also fit upside down.
    unsure = split(array, tmp_path)
    assert "add --turn 0" in unsure.failed[0].reason
    assert (unsure.patients, (unsure.folder / "cores").exists()) == ({}, False)
    result = split(array, tmp_path, turn=0)
    assert_right_patients(result, array[1])
    assert list(read_csv(result.folder / "cores.csv")[0]) == [
        *("slide", "core", "row", "column", "x", "y", "radius")
    ]
    grades = [(name, "high" if int(name[-1]) % 2 else "low") for name in array[1]]
    run = coverslip.train(
        result.folder / "cores",
        write_table(tmp_path / "clinical.csv", [("patient", "grade"), *grades]),
        slide_table=result.folder / "patients.csv",
        target="grade",
        method="linear",
        out=tmp_path / "run",
    )
    assert (run.metrics.patients, run.metrics.methods["linear"]["auc"].value) == (20, 1)


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        (np.rot90(SHEET, -1).tolist(), {"turn": 90}),
        (np.fliplr(SHEET).tolist(), {"mirror": True}),
        ([[*row[:3], "", *row[3:]] for row in SHEET], {"turn": 0}),
    ],
    ids=["turned", "mirrored", "blank column between blocks"],
)
def test_a_sheet_may_lie_otherwise(array, tmp_path, sheet, options):
    assert_right_patients(split(array, tmp_path, sheet, **options), array[1])


@pytest.mark.parametrize(
    ("sheet", "doubt"),
    [
        ([["Q"] * COLUMNS, *SHEET], "4 by 6 rows and columns, and the layout 5 by 6"),
        (np.fliplr(SHEET).tolist(), "no patient for 1 core"),
    ],
)
def test_a_sheet_that_does_not_fit_gives_no_core_a_patient(array, tmp_path, sheet, doubt):
    result = split(array, tmp_path, sheet)
    assert doubt in result.failed[0].reason
    assert result.patients == {}
    assert {path.name for path in result.folder.glob("[!.]*")} == {
        *("cores.csv", "slides.csv", "pictures")
    }


def test_corrected_positions_are_taken_and_never_lost(array, tmp_path):
    lost_top_row = [["Q"] * COLUMNS, *SHEET]
    table = split(array, tmp_path, lost_top_row).folder / "cores.csv"
    rows = [row | {"row": int(row["row"]) + 1} for row in read_csv(table)]
    write_table(table, [list(rows[0]), *(row.values() for row in rows)])
    with pytest.raises(coverslip.InputError, match="--overwrite"):
        split(array, tmp_path, lost_top_row)
    assert_right_patients(split(array, tmp_path, lost_top_row, positions=table), array[1])


def test_an_array_that_fits_one_way_needs_no_turn(array, tmp_path):
    sheet = [[name * (name in array[1]) for name in row] for row in SHEET]
    assert_right_patients(split(array, tmp_path, sheet), array[1])


def test_a_correction_is_not_lost_to_a_later_turn(array, tmp_path):
    table = split(array, tmp_path).folder / "cores.csv"
    os.utime(table, (0, table.stat().st_mtime + 60))
    with pytest.raises(coverslip.InputError, match="--overwrite"):
        split(array, tmp_path, turn=0)


def test_a_core_holds_none_of_a_neighbour_that_touches_it(tmp_path):
    pixels = np.full((300, 500, 3), 255, np.uint8)
    for x, colour in ((150, (200, 0, 0)), (350, (0, 0, 200))):
        cv2.circle(pixels, (x, 150), 98, colour, cv2.FILLED)
    Image.fromarray(pixels).save(tmp_path / "two.png")
    rows = [("two", 1, column, x, 150, 100) for column, x in ((1, 150), (2, 350))]
    table = write_table(tmp_path / "p.csv", [("slide", "row", "column", "x", "y", "radius"), *rows])
    coverslip.cores(tmp_path / "two.png", positions=table, mpp=2, out=tmp_path / "out")
    with open_slide(tmp_path / "out/cores/two_r01_c01.tif") as core:
        red, _, blue = core.overview(1).astype(int).transpose(2, 0, 1)
        assert core.header.mpp == pytest.approx(2)
    assert (red > blue + 100).sum() == pytest.approx(np.pi * 98**2, rel=0.02)
    assert not (blue > red + 100).any()


@given(st.integers(0, 999), st.floats(-20, 20))
def test_rows_and_columns_survive_tilt_gaps_and_missing_cores(seed, degrees):
    rng = np.random.default_rng(seed)
    places = np.array([place for place in np.ndindex(9, 12) if rng.random() > 0.25])
    grid = find_grid(positions(places, rng, degrees=degrees, gap_after=5))
    assert np.array_equal(grid.places, places - places.min(axis=0))


def test_dirt_that_would_shift_every_row_is_in_doubt():
    centres = positions([(-1, 1), *np.ndindex(5, 5)], np.random.default_rng(0), degrees=3)
    assert np.flatnonzero(find_grid(centres).astray).tolist() == [0]


@pytest.mark.parametrize(
    "text",
    [
        "007,2,\n,,\n3,-,4\n",
        "sep=;\n;007;2;\n;;;\n;3;Empty;4\n",
        "Block 7, top left\n,1,2,3\nA,007,2,\nB,,,\nC,3,NA,4\nCut in May,,,\n",
        "TMA\ta\tb\tc\n1\t007\t2\n2\n3\t3\t\t4\n",
        "Patient ID,Row,Col\n007,A,1\n2,a,2\n3,C,1\n4,3,3.0\n4,3,3\n",
    ],
)
def test_a_layout_is_the_same_however_it_is_written(tmp_path, text):
    (path := tmp_path / "layout.csv").write_text(text)
    layout = read_layout(path, encoding="utf-8", sheet=None)
    assert layout == {(1, 1): "007", (1, 2): "2", (3, 1): "3", (3, 3): "4"}


def test_patients_numbered_from_one_are_not_headings(tmp_path):
    (path := tmp_path / "layout.csv").write_text("1,2,3\n4,5,6\n7,8,9\n")
    assert len(read_layout(path, encoding="utf-8", sheet=None)) == 9


def test_real_microarrays(real_data):
    assert min(recall_and_precision(real_data / "slides/microarrays")) >= 0.95
