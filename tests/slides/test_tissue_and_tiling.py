import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from coverslip.errors import SlideError
from coverslip.slides.drawing import Nuclei, Stain, draw_tissue
from coverslip.slides.grid import read_tiles, tile_grid
from coverslip.slides.opening import open_slide
from coverslip.slides.synthetic import draw_slide
from coverslip.slides.tiling import Tiling
from coverslip.slides.tissue import TissueMap, map_tissue, tissue_mask


def found_in(pixels):
    small = cv2.resize(pixels, None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA)
    return tissue_mask(small, mpp=2)


@pytest.mark.parametrize("strength", [1.5, 1, 0.25], ids=["deep", "usual", "pale"])
@pytest.mark.parametrize("background", ["white", "grey", "yellow", "pink", "black", "black corner"])
def test_tissue_is_found_and_background_is_not(strength, background):
    drawn = draw_slide(np.random.default_rng(0), (800, 1000), stain=Stain().scaled(strength))
    tint = {"grey": (0.85, 0.85, 0.85), "yellow": (1, 0.98, 0.9), "pink": (1, 0.93, 0.97)}
    pixels = (drawn.pixels * tint.get(background, 1)).astype(np.uint8)
    if background.startswith("black"):
        unscanned = ~drawn.tissue
        unscanned[:, 300:] &= background == "black"
        pixels[unscanned] = np.random.default_rng(1).integers(0, 14, (unscanned.sum(), 3))
    mask, truth = found_in(pixels), drawn.tissue[::4, ::4]
    assert mask[truth].mean() > 0.95
    assert mask[~truth].mean() < 0.08


@pytest.mark.parametrize("strength", [1, 0.25])
def test_an_image_without_glass_is_all_tissue(strength):
    everywhere = np.ones((600, 600), bool)
    populations = [(Nuclei(), everywhere)]
    pixels = draw_tissue(
        np.random.default_rng(0), everywhere, populations, Stain().scaled(strength), 0
    )
    assert found_in(pixels).mean() > 0.98


def test_pale_tissue_stays_beside_deep_tissue():
    rng = np.random.default_rng(0)
    deep, pale = (draw_slide(rng, (600, 600), stain=Stain().scaled(s)) for s in (1.6, 0.25))
    assert (
        found_in(np.hstack([deep.pixels, pale.pixels]))[:, 150:][pale.tissue[::4, ::4]].mean()
        > 0.95
    )


@pytest.mark.parametrize("level", [0, 128, 240, 255])
def test_a_blank_image_has_no_tissue(level):
    assert not found_in(np.full((400, 400, 3), level, np.uint8)).any()


@pytest.mark.parametrize(
    ("magnification", "mpp", "side"),
    [(20, 0.5, 256), (20, 0.25, 512), (5, 0.25, 2048), (19.778, 0.2528, 512), (40, 0.25, 256)],
)
def test_a_tile_has_the_same_size_on_the_glass_for_every_scanner(magnification, mpp, side):
    assert Tiling(magnification=magnification).side_on(mpp) == side


@given(st.floats(0.1, 0.7), st.sampled_from([224, 256, 320, 512]))
def test_grids_of_different_magnifications_nest(mpp, size):
    fine, middle, coarse = (
        Tiling(magnification=m, tile_size=size).side_on(mpp) for m in (20, 10, 5)
    )
    assert (middle, coarse) == (2 * fine, 4 * fine)
    assert fine * mpp == pytest.approx(size * 0.5, rel=0.01)


def test_a_coarse_slide_is_not_enlarged():
    with pytest.raises(SlideError, match="--magnification 10 "):
        Tiling().side_on(1.0)


@given(st.integers(0, 99), st.integers(1, 6), st.integers(1, 6), st.floats(0.05, 1))
def test_the_grid_keeps_exactly_the_cells_with_enough_tissue(seed, side, step, least):
    mask = np.random.default_rng(seed).random((23, 61)) < 0.5
    grid = tile_grid(TissueMap(None, mask, downsample=16), 16 * side, least, 16 * step)
    expected = [
        (16 * x, 16 * y)
        for x in range(0, 61, step)
        for y in range(0, 23, step)
        if mask[y : y + side, x : x + side].sum() >= least * side**2
    ]
    assert sorted(map(tuple, grid.coords.tolist())) == expected


def test_a_tile_holds_exactly_the_pixels_at_its_coordinates(tmp_path):
    pixels = np.full((512, 768, 3), 244, np.uint8)
    pixels[256:, 512:] = np.random.default_rng(0).integers((150, 40, 150), 200, (256, 256, 3))
    tifffile.imwrite(tmp_path / "a.tif", pixels, tile=(128, 128))
    with open_slide(tmp_path / "a.tif") as slide:
        grid = Tiling().grid(map_tissue(slide, 0.5, keep_artefacts=True), 0.5)
        assert grid.coords.tolist() == [[512, 256]]
        assert np.array_equal(read_tiles(slide, grid.coords, grid.side, 256)[0], pixels[256:, 512:])
