"""One drawn picture, saved in the ways that an archive holds."""

import struct
from functools import partial

import cv2
import h5py
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import coverslip
from coverslip.errors import SlideError
from coverslip.slides.discovery import find_slides
from coverslip.slides.opening import open_slide, resolution
from coverslip.slides.slide import Box
from coverslip.slides.synthetic import draw_slide
from coverslip.slides.tissue import map_tissue
from coverslip.tile_encoders.precision import cosines

DRAWN = draw_slide(np.random.default_rng(0), (600, 840))
RGB = DRAWN.pixels
GREY = np.asarray(Image.fromarray(RGB).convert("L"))
TILED = {"tile": (128, 128)}


def tiff(pixels=RGB, **options):
    return partial(tifffile.imwrite, data=pixels, **{"photometric": "rgb"} | options)


def ome(path, planes=False):
    def stored(pixels):
        return pixels.transpose(2, 0, 1) if planes else pixels

    sizes = {"PhysicalSizeX": 500, "PhysicalSizeY": 500}
    sizes |= {"PhysicalSizeXUnit": "nm", "PhysicalSizeYUnit": "nm"}
    options = TILED | {"photometric": "minisblack" if planes else "rgb", "compression": "zlib"}
    with tifffile.TiffWriter(path, ome=True) as file:
        file.write(np.zeros((60, 84, 3), np.uint8), metadata={"Name": "label"})
        metadata = sizes | {"axes": "CYX" if planes else "YXS"}
        file.write(stored(RGB), subifds=1, metadata=metadata, **options)
        file.write(stored(np.asarray(Image.fromarray(RGB).reduce(4))), subfiletype=1, **options)


LOSSLESS = {
    "one plain strip": tiff(),
    "big-endian BigTIFF": tiff(RGB.astype(np.uint16) * 257, bigtiff=True, byteorder=">"),
    "strips of one row": tiff(compression="lzw", rowsperstrip=1),
    "strips of 37 rows": tiff(compression="zlib", rowsperstrip=37, predictor=True),
    "one compressed strip": tiff(compression="zstd", rowsperstrip=600),
    "plain planes": tiff(RGB.transpose(2, 0, 1), planarconfig="separate"),
    "tiled planes": tiff(RGB.transpose(2, 0, 1), planarconfig="separate", **TILED),
    "12 bits in 16": tiff(RGB.astype(np.uint16) << 4, **TILED),
    "opaque alpha": tiff(np.dstack([RGB, np.full_like(GREY, 255)]), **TILED),
    "JPEG 2000": tiff(compression="jpeg2000", **TILED),
    "focal planes": tiff(np.stack([0 * RGB, RGB, 0 * RGB]), ome=True, metadata={"axes": "ZYXS"}),
    "OME": ome,
    "OME channels": partial(ome, planes=True),
}
LOSSY = {
    "WebP": tiff(compression="webp", compressionargs={"level": 95, "lossless": False}, **TILED),
    "JPEG strips": tiff(compression="jpeg", rowsperstrip=16, compressionargs={"level": 95}),
    "RGB JPEG": tiff(compression="jpeg", compressionargs={"outcolorspace": "rgb"}, **TILED),
}


def error_of(slide, expected, side, left=96, top=56):
    wanted = Image.fromarray(expected[top:, left:][:side, :side]).convert("RGB").reduce(side // 64)
    return np.abs(slide.read(Box(left, top, side, side), 64, 64) - np.asarray(wanted, int)).mean()


@pytest.mark.parametrize("name", LOSSLESS | LOSSY)
def test_every_kind_of_tiff_gives_the_picture(tmp_path, name):
    (LOSSLESS | LOSSY)[name](tmp_path / "a.tif")
    with open_slide(tmp_path / "a.tif") as slide:
        assert (slide.width, slide.height) == (840, 600)
        for side in (64, 128, 256, 512):
            assert error_of(slide, RGB, side) < (0.6 if name in LOSSLESS else 4)
        assert (
            np.abs(slide.overview(8) - np.asarray(Image.fromarray(RGB).reduce(8), int)).mean() < 2
        )


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 20), st.sampled_from([1, 2, 4, 8]))
def test_strips_of_any_size_join_exactly(tmp_path_factory, height, width, rows, reduction):
    path, pixels = tmp_path_factory.getbasetemp() / "strips.tif", RGB[200:, 300:][:height, :width]
    tiff(pixels, compression="zlib", rowsperstrip=rows)(path)
    with open_slide(path) as slide:
        assert np.array_equal(slide.overview(reduction), Image.fromarray(pixels).reduce(reduction))


@pytest.mark.parametrize("planes", [False, True])
def test_ome_states_its_levels_and_resolution(tmp_path, planes):
    ome(tmp_path / "a.ome.tif", planes)
    with open_slide(tmp_path / "a.ome.tif") as slide:
        assert ([level.downsample for level in slide.levels], slide.header.mpp) == ([1, 4], 0.5)


GREYS = {
    "a.tif": tiff(GREY, photometric="minisblack"),
    "inverted.tif": tiff(~GREY, photometric="miniswhite", **TILED),
    "palette.tif": tiff(
        ~GREY, photometric="palette", colormap=np.tile(np.arange(255, -1, -1, "u2") * 257, (3, 1))
    ),
    "a.png": lambda path: Image.fromarray(GREY).save(path),
    "deep.png": lambda path: Image.fromarray(GREY.astype(np.uint16) * 257).save(path),
}


@pytest.mark.parametrize("name", GREYS)
def test_greyscale_has_its_picture_and_its_tissue(tmp_path, name):
    GREYS[name](tmp_path / name)
    with open_slide(tmp_path / name) as slide:
        assert error_of(slide, GREY, 64) == 0
        assert (map_tissue(slide, 0.5).mask == DRAWN.tissue).mean() > 0.95


@pytest.mark.parametrize(("kind", "expected"), [("unassalpha", 177), ("assocalpha", 227)])
def test_transparency_in_a_tiff_shows_glass(tmp_path, kind, expected):
    tiff(np.full((16, 16, 4), (100, 100, 100, 128), np.uint8), extrasamples=[kind])(
        tmp_path / "a.tif"
    )
    with open_slide(tmp_path / "a.tif") as slide:
        assert np.unique(slide.overview(1)).tolist() == [expected]


GLOWING = np.where(GREY < 120, 200, 3).astype(np.uint8)
FLUORESCENCE = {
    "five channels": tiff(np.stack([GLOWING] * 5), photometric="minisblack", ome=True),
    "two channels": tiff(np.stack([GLOWING] * 2), photometric="minisblack", ome=True),
    "one channel": tiff(GLOWING // 2, photometric="minisblack"),
    "bright channel": tiff(GLOWING, photometric="minisblack"),
    "false colour": tiff(np.dstack([0 * GLOWING, GLOWING[::-1], GLOWING])),
}


@pytest.mark.parametrize("name", FLUORESCENCE)
def test_fluorescence_is_named(tmp_path, name):
    FLUORESCENCE[name](path := tmp_path / "a.tif")
    with pytest.raises(SlideError, match="fluorescence"), open_slide(path) as slide:
        map_tissue(slide, 0.5)


@pytest.mark.parametrize(
    ("name", "way_out"),
    [
        ("a.vsi", "QuPath"),
        ("a.KFB", "own software"),
        ("a.sdpc", "SVS"),
        ("a.isyntax", "raw2ometiff"),
    ],
)
def test_a_closed_format_is_named_with_a_way_to_convert(tmp_path, name, way_out):
    tiff()(tmp_path / name)
    with pytest.raises(coverslip.InputError, match=f"{name}: No open library .*{way_out}"):
        coverslip.embed(tmp_path, out=tmp_path / "out")


def test_an_absurd_resolution_is_refused_with_its_source(tmp_path):
    tiff(resolution=(72, 72), resolutionunit="inch")(tmp_path / "a.tif")
    cause = r"TIFF resolution tag states 352.8 microns"
    with open_slide(tmp_path / "a.tif") as slide, pytest.raises(SlideError, match=cause):
        resolution(slide.header, listed=None, fallback=None)


@pytest.mark.parametrize("layout", [TILED, {}, {"compression": "zlib"}])
@pytest.mark.parametrize("side", [60_000, 900_000, 4 * 10**9])
def test_a_tiny_file_that_declares_a_huge_image_is_refused(tmp_path, layout, side):
    tiff(RGB[:16, :16], metadata=None, **layout)(path := tmp_path / "a.tif")
    with tifffile.TiffFile(path, mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(side)
    with pytest.raises(SlideError, match="declares"):
        open_slide(path)


def test_a_tiny_jpeg_that_declares_a_huge_image_is_refused(tmp_path):
    jpeg = cv2.imencode(".jpg", RGB[:16, :24])[1].tobytes()
    huge = jpeg.replace(struct.pack(">HH", 16, 24), struct.pack(">HH", 60_000, 60_000), 1)
    (tmp_path / "a.jpg").write_bytes(huge)
    with pytest.raises(SlideError, match="limit for a plain image"):
        open_slide(tmp_path / "a.jpg")


def test_files_that_belong_to_a_slide_are_not_slides(tmp_path):
    for name in (
        "a(0,0).jpg",
        "a_macro.jpg",
        "other.jpg",
        "b.mrxs",
        "b/x.png",
        "c.vsi",
        "_c_/y.tif",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    index = "[Virtual Microscope Specimen]\nImageFile=a(0,0).jpg\nMacroImage=a_macro.jpg\n"
    (tmp_path / "a.vms").write_text(index)
    assert list(find_slides([tmp_path])) == ["a", "b", "c", "other"]


def test_a_scan_far_from_the_origin_keeps_its_place_on_the_canvas(tmp_path):
    """Leica's format, with lengths in nanometres."""
    description = """<?xml version="1.0"?>
    <scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01">
    <collection sizeX="2000000" sizeY="1500000"><barcode>eA==</barcode><image>
    <creationDate>2020-01-01T00:00:00Z</creationDate><device model="m" version="1"/>
    <pixels sizeX="840" sizeY="600"><dimension sizeX="840" sizeY="600" r="0" ifd="0"/></pixels>
    <view sizeX="420000" sizeY="300000" offsetX="1024000" offsetY="512000"/>
    <scanSettings><objectiveSettings><objective>20</objective></objectiveSettings>
    <illuminationSettings><numericalAperture>0.4</numericalAperture>
    <illuminationSource>brightfield</illuminationSource></illuminationSettings></scanSettings>
    </image></collection></scn>"""
    tiff(description=description, metadata=None, bigtiff=True, **TILED)(path := tmp_path / "a.scn")
    with open_slide(path) as slide:
        assert (slide.width, slide.header.origin) == (4000, (2048, 1024))
        assert np.array_equal(slide.read(Box(2048, 1024, 840, 600), 840, 600), RGB)
        tissue = map_tissue(slide, 0.5)
    rows, columns = np.array(np.nonzero(tissue.mask)) * tissue.downsample
    assert (columns.mean(), rows.mean()) == pytest.approx((2048 + 420, 1024 + 300), abs=25)


def test_the_real_formats_embed_and_one_tissue_matches_itself(real_data, tmp_path):
    slides = find_slides([real_data / "slides/formats"])
    features, pictures = {}, {}
    for path in slides.values():
        with open_slide(path) as slide:
            pictures[path.name] = slide.overview(8).astype(int)
            if path.suffix == ".tiff":
                assert np.abs(slide.overview(1) - tifffile.imread(path).astype(int)).mean() < 0.5
    result = coverslip.embed(list(slides.values()), out=tmp_path, mpp=0.499, max_tiles=60)
    assert [outcome.slide for outcome in result.slides if outcome.status != "used"] == ["sm_image"]
    for path in result.folder.glob("*.h5"):
        with h5py.File(path) as file:
            corners = map(tuple, file["coords"][:].tolist())
            features[path.stem] = dict(zip(corners, file["features"][:], strict=True))
    reference = features["CMU-1-Small-Region"]
    for name in (
        "CMU-1-Small-Region.jpeg",
        "CMU-1-Small-Region.webp",
        slides["dicom_CMU-1-Small-Region"].stem,
    ):
        (picture,) = [of for file, of in pictures.items() if file.startswith(name)]
        assert np.abs(picture - pictures["CMU-1-Small-Region.svs"]).mean() < 3
        shared = sorted(reference.keys() & features[name].keys())
        assert len(shared) >= 0.95 * len(reference)
        ours, theirs = (np.array([of[at] for at in shared]) for of in (reference, features[name]))
        # Each file went through lossy compression of its own.
        assert cosines(ours, theirs).mean() > 0.95
        nearest = np.linalg.norm(ours[:, None] - theirs, axis=2).argmin(axis=0)
        assert np.mean(nearest == np.arange(len(shared))) > 0.9
