"""Ink, coverslip edges and blur go. Blood, pale tissue and small fragments stay."""

import cv2
import numpy as np
import pytest
from cohorts import write_slide
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import coverslip
from coverslip.slides.drawing import Stain
from coverslip.slides.grid import TileGrid
from coverslip.slides.opening import open_slide
from coverslip.slides.slide import Header, Level, Slide
from coverslip.slides.synthetic import draw_slide, write_pyramid
from coverslip.slides.tiling import Tiling
from coverslip.slides.tissue import map_tissue

# The light that each lets through.
PENS = {
    "green": (0.25, 0.65, 0.55),
    "light blue": (0.3, 0.55, 0.9),
    "dark blue": (0.2, 0.25, 0.7),
    "red": (0.95, 0.2, 0.3),
    "black": (0.15, 0.13, 0.15),
    "grey": (0.4, 0.4, 0.4),
}


class Picture(Slide):
    def __init__(self, pixels):
        self.pixels = pixels.astype(np.uint8)
        super().__init__(Header([Level(pixels.shape[1], pixels.shape[0], 1)]))

    def read_reduced(self, _, reduction, box):
        left, top, width, height = (length * reduction for length in box)
        part = self.pixels[top : top + height, left : left + width]
        return np.asarray(Image.fromarray(part).reduce(reduction))

    def close(self):
        pass


def kept_tiles(pixels, mpp, **options):
    """At 20x."""
    tissue = map_tissue(Picture(pixels), mpp, **options)
    grid = Tiling(magnification=10 / mpp, tile_size=max(32, round(128 / mpp))).grid(tissue, mpp)
    return set(map(tuple, grid.coords.tolist())), grid.side


def share(mask, corner, side):
    return mask[corner[1] :, corner[0] :][:side, :side].mean()


@pytest.fixture(scope="module")
def section():
    """6 by 5 mm, at 4 microns to a pixel."""
    drawn = draw_slide(np.random.default_rng(1), (1250, 1500), stain=Stain())
    return cv2.GaussianBlur(drawn.pixels, (0, 0), 2)


@pytest.fixture(scope="module", params=["drawn", "stomach", "lung"])
def clean(request, section):
    if request.param == "drawn":
        return section
    path = request.getfixturevalue("real_data") / f"slides/large/{request.param}_biopsy_40x.tif"
    with open_slide(path) as slide:
        return slide.overview(16)


@pytest.mark.parametrize("pen", PENS)
@pytest.mark.parametrize("shape", ["ring", "stroke"])
def test_inked_tiles_go_and_clean_ones_stay(clean, pen, shape):
    ink, (height, width) = np.zeros(clean.shape[:2], np.float32), clean.shape[:2]
    if shape == "ring":
        cv2.ellipse(ink, (width // 2, height // 2), (width // 3, height // 3), 20, 0, 330, 1, 90)
    else:
        cv2.line(ink, (width // 10, height // 4), (width - 60, height * 3 // 4), 1, 110)
    ink = cv2.GaussianBlur(ink, (0, 0), 3)
    before, side = kept_tiles(clean, 4)
    after, _ = kept_tiles(clean * np.array(PENS[pen]) ** ink[..., None], 4)
    assert np.mean([share(ink > 0.5, corner, side) > 0.05 for corner in after]) < 0.02
    untouched = {corner for corner in before if not share(ink > 0.05, corner, side)}
    assert len(untouched & after) > 0.95 * len(untouched)


def test_a_clean_slide_loses_nothing(clean):
    assert kept_tiles(clean, 4) == kept_tiles(clean, 4, keep_artefacts=True)


def test_blood_pale_tissue_and_fragments_stay(section):
    pixels, blood = section.copy(), np.zeros(section.shape[:2], np.uint8)
    cv2.ellipse(blood, (700, 600), (220, 130), 30, 0, 360, 1, -1)
    pixels[blood > 0] = (205, 50, 75)
    pixels[800:] = 244 * (pixels[800:] / 244) ** 0.3
    pixels[32:64, 32:64] = section[400:432, 500:532]
    kept, _ = kept_tiles(pixels, 4)
    assert kept == kept_tiles(pixels, 4, keep_artefacts=True)[0]
    assert {(32, 32), (704, 608), (704, 960)} <= kept


def test_the_edge_of_the_coverslip_goes_and_a_needle_core_stays(section):
    pixels = np.full((900, 1500, 3), 244, np.uint8)
    cv2.line(pixels, (0, 100), (1499, 130), (170, 150, 175), 14)
    pixels[500:620, 300:1200] = section[560:680, 300:1200]
    kept, _ = kept_tiles(pixels, 4)
    assert kept_tiles(pixels, 4, keep_artefacts=True)[0] > kept
    assert {y for _, y in kept} == {480, 512, 544, 576, 608}


@pytest.mark.parametrize("microns", [3, 8])
@pytest.mark.parametrize("tissue", ["drawn", "real"])
def test_a_blurred_region_goes(request, tissue, microns):
    if tissue == "drawn":
        pixels = draw_slide(np.random.default_rng(2), (1024, 1536)).pixels
    else:
        with open_slide(
            request.getfixturevalue("real_data") / "slides/large/stomach_biopsy_40x.tif"
        ) as s:
            pixels = s.overview(4)
    before, _ = kept_tiles(pixels, 1)
    edge = pixels.shape[1] * 3 // 8
    pixels[:, :edge] = cv2.GaussianBlur(pixels[:, :edge], (0, 0), microns)
    after, _ = kept_tiles(pixels, 1)
    assert np.mean([corner in after for corner in before if corner[0] + 128 <= edge]) < 0.2
    assert np.mean([corner in after for corner in before if corner[0] >= edge]) > 0.95


@pytest.mark.parametrize(
    ("name", "tissue"),
    [
        ("diagnostic-slide-thumb-rgb", [(330, 420), (150, 160), (230, 420), (345, 130)]),
        ("tcga-green-pen", [(100, 30), (600, 300), (400, 450), (120, 160)]),
        ("wsi-blue-pen", [(100, 60), (90, 90)]),
    ],
)
def test_real_ink_is_out_and_its_tissue_in(real_data, name, tissue):
    with open_slide(real_data / f"slides/pen/{name}.png") as slide:
        found = map_tissue(slide, 10)
    red, green, blue = cv2.blur(found.overview, (5, 5)).astype(int).transpose(2, 0, 1)
    plainly_ink = (green > red + 30) | (np.maximum(red, blue) < 60) | (red > blue + 120)
    assert found.mask[plainly_ink].mean() < 0.02
    assert all(found.mask[y, x] for x, y in tissue)


def test_inspect_flags_the_slides_that_stand_out(tmp_path):
    for seed in range(8):
        write_slide(tmp_path / f"in/{seed}.tif", seed, shape=(384, 512))
    pixels = draw_slide(np.random.default_rng(9), (384, 512)).pixels
    write_pyramid(tmp_path / "in/<pale>.tif", (244 * (pixels / 244) ** 0.25).astype(np.uint8))
    pixels[100:200] = pixels[100:200] * PENS["green"]
    write_pyramid(tmp_path / "in/inked.tif", pixels)
    flags = coverslip.inspect(tmp_path / "in", out=tmp_path / "out", precision="int8").flags
    assert flags.keys() == {"<pale>", "inked"}
    assert "paler" in flags["<pale>"][0]
    assert "left out as ink" in flags["inked"][0]
    page = (tmp_path / "out/contact-sheet.html").read_text(encoding="utf-8")
    assert (page.count("<img"), page.count("<b>&lt;pale&gt;</b>")) == (10, 1)


@given(st.integers(1, 400), st.integers(0, 9))
def test_a_thinned_grid_is_spread_evenly_and_repeats(most, seed):
    cells = np.argwhere(np.random.default_rng(seed).random((40, 30)) < 0.7)
    grid = TileGrid(256 * cells, 256)
    thinned = grid.thinned(most).coords
    assert np.array_equal(thinned, grid.thinned(most).coords)
    assert len(np.unique(thinned, axis=0)) == most
    assert set(map(tuple, thinned)) <= set(map(tuple, grid.coords))
    if most >= 100:
        gaps = np.abs(grid.coords[:, None] - thinned).max(axis=2).min(axis=1) / 256
        assert gaps.max() <= 1.6 * np.sqrt(40 * 30 / most) + 1
