from unittest import mock

import numpy as np
import pytest
import simplejpeg
import tifffile
from cohorts import damage_a_tile, write_slide
from PIL import Image

from coverslip.errors import SlideError
from coverslip.slides.grid import read_tiles, tile_grid
from coverslip.slides.opening import open_slide, resolution
from coverslip.slides.readers.choice import open_here
from coverslip.slides.readers.scanner import OpenSlideReader
from coverslip.slides.readers.tiff import TiffReader
from coverslip.slides.slide import Box
from coverslip.slides.tissue import map_tissue


def mean_error(first, second):
    return np.abs(first.astype(float) - second).mean()


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    path = tmp_path_factory.mktemp("slide") / "drawn.tif"
    pixels = write_slide(path, high=True, shape=(1100, 1500)).pixels
    Image.fromarray(pixels).save(path.with_suffix(".png"))
    return path, pixels


READERS = {
    "direct": open_slide,
    "openslide": OpenSlideReader,
    "image": lambda path: open_slide(path.with_suffix(".png")),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("side", [100, 200, 400, 800])
def test_every_reader_gives_the_picture_that_was_drawn(drawn, reader, side):
    path, pixels = drawn
    expected = np.asarray(Image.fromarray(pixels[208:, 312:][:side, :side]).reduce(side // 100))
    with READERS[reader](path) as slide:
        exact = mean_error(slide.read(Box(312, 208, side, side), 100, 100), expected)
        shifted = mean_error(
            slide.read(Box(312 + side // 100, 208, side, side), 100, 100), expected
        )
    # The pyramid's second level went through JPEG on its own.
    assert exact < 8
    assert exact < shifted * 0.8


@pytest.mark.parametrize("reader", READERS)
def test_a_tile_past_the_edge_is_padded_not_stretched(drawn, reader):
    path, pixels = drawn
    with READERS[reader](path) as slide:
        tile = slide.read(Box(1400, 500, 256, 256), 256, 256)
    assert mean_error(tile[:, :100], pixels[500:756, 1400:]) < 4
    assert (tile[:, 100:] == 255).all()


def test_each_stored_tile_is_decoded_once(tmp_path):
    write_slide(tmp_path / "s.tif", shape=(1024, 1280))
    coords = np.array([(x, y) for y in range(0, 1024, 243) for x in range(0, 1280, 243)])
    with (
        open_here(tmp_path / "s.tif") as slide,
        mock.patch("simplejpeg.decode_jpeg", wraps=simplejpeg.decode_jpeg) as decode,
    ):
        read_tiles(slide, coords, 243, 224)
    assert decode.call_count == 4 * 5


@pytest.mark.parametrize("reader", [open_slide, OpenSlideReader])
def test_a_missing_stored_tile_is_background(tmp_path, reader):
    tiles = iter([np.zeros((256, 256, 3), np.uint8), None])
    layout = {"shape": (256, 512, 3), "dtype": "uint8", "tile": (256, 256)}
    tifffile.imwrite(tmp_path / "sparse.tif", tiles, compression="jpeg", **layout)
    with reader(tmp_path / "sparse.tif") as slide:
        picture = slide.overview(2)
    assert (picture[:, :128].max(), picture[:, 128:].min()) == (0, 255)


def test_transparency_is_glass(tmp_path):
    Image.new("RGBA", (40, 40), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    with open_slide(tmp_path / "clear.png") as slide:
        assert slide.overview(1).min() == 255


def test_an_overview_read_in_pieces_has_no_seams(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (64, 4400, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "long.png")
    with open_slide(tmp_path / "long.png") as slide:
        assert np.array_equal(slide.overview(4), Image.fromarray(pixels).reduce(4))


@pytest.mark.parametrize("reader", [open_slide, OpenSlideReader])
def test_a_damaged_tile_is_an_error_not_a_grey_patch(tmp_path, reader):
    write_slide(tmp_path / "s.tif")
    damage_a_tile(tmp_path / "s.tif")
    with reader(tmp_path / "s.tif") as slide, pytest.raises(SlideError, match="damaged"):
        slide.overview(1)


@pytest.mark.parametrize("name", ["a.svs", "a.png", "a.jpg", "a.kfb"])
@pytest.mark.parametrize(
    "content", [b"", b"not a slide", b"\xff\xd8\xff\xe0", b"II*\0\xff\xff\0\0"]
)
def test_what_is_not_a_slide_says_so(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SlideError):
        open_slide(tmp_path / name)


@pytest.mark.parametrize(
    ("stated", "listed", "fallback", "expected"),
    [(0.25, None, 0.5, 0.25), (None, None, 0.5, 0.5), (352.8, None, 0.5, 0.5), (0.25, 1, 0.5, 1)],
)
def test_resolution_comes_from_table_then_slide_then_option(
    tmp_path, stated, listed, fallback, expected
):
    write_slide(tmp_path / "s.tif", mpp=stated, shape=(64, 64))
    with open_slide(tmp_path / "s.tif") as slide:
        assert resolution(slide.header, listed=listed, fallback=fallback) == pytest.approx(expected)


def test_the_dots_per_inch_of_an_image_are_not_a_resolution(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", dpi=(50800, 50800))
    with open_slide(tmp_path / "a.jpg") as slide, pytest.raises(SlideError, match="--mpp"):
        resolution(slide.header, listed=None, fallback=None)


SAMPLES = [
    "large/lung_biopsy_40x.tif",
    "large/stomach_biopsy_40x.tif",
    "formats/CMU-1-Small-Region.svs",
    "formats/CMU-1-Small-Region.jpeg.tiff",
]


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("side", [256, 486, 1024, 2048])
def test_the_two_readers_agree_on_real_slides(real_data, sample, side):
    path = real_data / "slides" / sample
    with open_here(path) as direct, OpenSlideReader(path) as general:
        assert isinstance(direct, TiffReader)
        coords = tile_grid(map_tissue(direct, 0.5), side, 0.1).coords
        coords = coords[:: len(coords) // 12 + 1]
        ours, theirs = (read_tiles(slide, coords, side, 224) for slide in (direct, general))
    assert mean_error(ours, theirs) < 1.5
    assert np.abs((ours.astype(float) - theirs).mean(axis=(0, 1, 2))).max() < 0.6


def test_the_two_readers_agree_on_jpeg_2000(real_data):
    path, box = real_data / "slides/formats/tcga-cr-7395-01a-01-ts1.svs", Box(2000, 900, 600, 600)
    with open_here(path) as direct, OpenSlideReader(path) as general:
        assert isinstance(direct, TiffReader)
        assert np.array_equal(direct.read(box, 600, 600), general.read(box, 600, 600))


@pytest.mark.parametrize(("left", "top"), [(-5, -9), (-5, 20), (30, -9), (-90, -90), (50, 50)])
def test_a_box_is_padded_past_any_edge(tmp_path, left, top):
    pixels = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", pixels, tile=(32, 32))
    padded = np.pad(pixels, ((100, 100), (100, 100), (0, 0)), constant_values=255)
    with open_slide(tmp_path / "a.tif") as slide:
        read = slide.read(Box(left, top, 24, 24), 24, 24)
    assert np.array_equal(read, padded[100 + top :, 100 + left :][:24, :24])
