import numpy as np
import pytest
from cohorts import write_slide

from coverslip.slides import tile_cache
from coverslip.slides.grid import TileGrid, read_tiles
from coverslip.slides.opening import open_slide
from coverslip.slides.source import SlideSource
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.slides.tile_pool import TilePool

GRID = TileGrid(np.array([[0, 0], [256, 0], [256, 256]]), 256)


@pytest.mark.parametrize(("room", "decoded_again"), [(6, 0), (4, 2), (0, 6)])
def test_tiles_are_the_same_whatever_fits_and_are_decoded_once_if_they_do(
    tmp_path, monkeypatch, room, decoded_again
):
    slides, expected, decoded = [], [], []
    for seed in range(2):
        write_slide(tmp_path / f"{seed}.tif", seed)
        source = SlideSource.read("s", tmp_path / f"{seed}.tif", listed_mpp=None, fallback_mpp=None)
        slides.append(TiledSlide("p", source, GRID))
        with open_slide(source.path) as slide:
            expected += list(read_tiles(slide, GRID.coords, 256, 64))
    monkeypatch.setattr(tile_cache, "MAX_BYTES", room * 64 * 64 * 3)
    monkeypatch.setattr(
        "coverslip.slides.source.read_tiles", lambda *given: decoded.append(1) or read_tiles(*given)
    )
    pool, numbers = TilePool(slides, TileCache(64)), np.array([5, 0, 0, 3, 1, 4, 2])
    assert np.array_equal(list(pool), expected)
    assert np.array_equal(list(pool.read(numbers)), np.array(expected)[numbers])
    assert len(decoded) == 6 + decoded_again
