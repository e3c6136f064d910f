import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import shapely
from cohorts import write_slide
from hypothesis import given
from hypothesis import strategies as st

import coverslip
from coverslip.slides.annotation_files import read_annotations
from coverslip.slides.annotations import Annotations
from coverslip.slides.grid import TileGrid
from coverslip.slides.opening import open_slide


def shoelace(points):
    x, y = np.array(points, float).T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def square(left, top, side):
    return [[left, top], [left + side, top], [left + side, top + side], [left, top + side]]


def geojson(**classes):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [[*ring, ring[0]] for ring in rings]},
            "properties": {"classification": {"name": name, "colorRGB": -1}},
        }
        for name, rings in classes.items()
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def areas(path, text=None):
    if text:
        path.write_text(text, encoding="utf-8")
    return {name: area.area for name, area in read_annotations(path).regions.items()}


def test_imagescope_has_holes_ellipses_and_rulers(tmp_path):
    def region(kind, points, negative=0):
        vertices = "".join(f'<Vertex X="{x},0" Y="{y}"/>' for x, y in points)
        start = f'<Region Type="{kind}" NegativeROA="{negative}">'
        return f"{start}<Vertices>{vertices}</Vertices></Region>"

    layers = {
        "Tumour": region(0, square(0, 0, 10)) + region(0, square(2, 2, 3), negative=1),
        "Fat": region(2, [(0, 0), (20, 10)]) + region(4, [(0, 0), (99, 99)]),
    }
    text = "".join(
        f'<Annotation Name="{n}"><Regions>{r}</Regions></Annotation>' for n, r in layers.items()
    )
    found = areas(tmp_path / "a.xml", f"<Annotations>{text}</Annotations>")
    assert found == pytest.approx({"Tumour": 91, "Fat": np.pi * 50}, rel=1e-3)


def test_asap_points_go_by_their_order_and_a_crossed_outline_keeps_both_lobes(tmp_path):
    def text(orders):
        points = zip(orders, [(0, 0), (10, 10), (10, 0), (0, 10)], strict=True)
        inner = "".join(f'<Coordinate Order="{o}" X="{x}" Y="{y}"/>' for o, (x, y) in points)
        shape = f'<Annotation Type="Polygon" PartOfGroup="None">{inner}</Annotation>'
        return f"<ASAP_Annotations>{shape}</ASAP_Annotations>"

    assert areas(tmp_path / "a.xml", text([0, 2, 1, 10])) == {"unclassified": 100}
    assert areas(tmp_path / "a.xml", text([0, 1, 2, 3])) == {"unclassified": 50}


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.xml", "<html/>"), ("a.xml", "<Annotations>"), ("a.json", "[1]"), ("a.json", '{"a": 1}')],
)
def test_another_kind_of_file_is_named(tmp_path, name, text):
    with pytest.raises(coverslip.InputError, match=f"{name} is not whole"):
        areas(tmp_path / name, text)


@given(st.integers(0, 999))
def test_a_tile_is_held_if_over_half_of_its_points_are(seed):
    rng = np.random.default_rng(seed)
    outer, hole = (shapely.Point(rng.uniform(30, 70, 2)).buffer(r) for r in (35, 12))
    coords = 10 * np.array(list(np.ndindex(10, 10)))
    held = Annotations({"Ring": outer - hole}).holds(["ring"], TileGrid(coords, 10))
    points = coords[:, None] + np.array(list(np.ndindex(40, 40))) / 4 + 1 / 8
    shares = shapely.contains_xy(outer - hole, *points.transpose(2, 0, 1)).mean(axis=1)
    clear = np.abs(shares - 0.5) > 0.02
    assert np.array_equal(held[clear], shares[clear] > 0.5)


def test_real_files_have_the_areas_of_their_points(real_data):
    folder = real_data / "slides/annotations"
    outer, *holes = json.loads((folder / "histoqc_holed.geojson").read_text())["geometry"][
        "coordinates"
    ]
    expected = {"unclassified": shoelace(outer) - sum(map(shoelace, holes))}
    assert areas(folder / "histoqc_holed.geojson") == pytest.approx(expected)

    features = json.loads((folder / "qupath05.geojson").read_text())["features"]
    total = sum(shoelace(feature["geometry"]["coordinates"][0]) for feature in features)
    assert sum(areas(folder / "qupath05.geojson").values()) == pytest.approx(total)

    def points(element, tag):
        return [(point.get("X"), point.get("Y")) for point in element.iter(tag)]

    asap, aperio = (next(folder.glob(f"{start}*.xml")) for start in ("asap", "aperio"))
    shapes = ElementTree.parse(asap).iter("Annotation")
    assert areas(asap) == pytest.approx(
        {"Tumor": sum(shoelace(points(s, "Coordinate")) for s in shapes)}
    )
    regions = [r for r in ElementTree.parse(aperio).iter("Region") if r.get("GeoShape") != "Points"]
    assert areas(aperio) == pytest.approx(
        {r.get("Text"): shoelace(points(r, "Vertex")) for r in regions}, rel=0.01
    )


@pytest.fixture
def annotated(tmp_path):
    """Four tiles across and three down. The tumour is the middle two columns, with a hole."""
    write_slide(tmp_path / "slides/scan.tif", shape=(768, 1024))
    (tmp_path / "drawn").mkdir()
    shapes = geojson(
        Tumor=[square(256, 100, 560), square(520, 120, 290)], Ink=[square(250, 500, 270)]
    )
    (tmp_path / "drawn/Scan.tif.geojson").write_text(shapes)
    return tmp_path


def corners(folder, out="features", **options):
    options = {"annotations": folder / "drawn", "min_tissue": 0.01} | options
    with h5py.File(
        coverslip.embed(folder / "slides", out=folder / out, **options).folder / "scan.h5"
    ) as file:
        return set(map(tuple, (file["coords"][:] // 256).tolist()))


def test_annotations_choose_tiles_and_changing_them_encodes_again(annotated):
    everything = corners(annotated)
    assert len(everything) == 12
    assert corners(annotated, outside="ink") == everything - {(1, 2)}
    assert corners(annotated, inside="tumor") == {(1, 0), (1, 1), (1, 2), (2, 2)}
    assert corners(annotated, inside="TUMOR", outside="Ink") == {(1, 0), (1, 1), (2, 2)}
    (annotated / "drawn/Scan.tif.geojson").write_text(geojson(Tumor=[square(0, 256, 256)]))
    assert corners(annotated, inside="tumor") == {(0, 1)}
    with pytest.raises(coverslip.InputError, match=r"class 'tumour'.*Tumor"):
        corners(annotated, inside="tumour")
    with pytest.raises(coverslip.InputError, match="--annotations"):
        corners(annotated, inside="tumor", annotations=None)


def test_qupath_positions_count_from_the_bounds_both_ways(slide_run, annotated, monkeypatch):
    def with_bounds(path):
        slide = open_slide(path)
        slide.header = replace(slide.header, origin=(256, 0))
        return slide

    monkeypatch.setattr("coverslip.slides.source.open_slide", with_bounds)
    assert corners(annotated, inside="ink") == {(2, 2)}
    result = coverslip.predict(slide_run.folder, annotated / "slides", out=annotated / "out")
    table = np.loadtxt(result.folder / "heatmaps/scan.tiles.csv", delimiter=",", skiprows=1)
    features = json.loads((result.folder / "heatmaps/scan.geojson").read_text())["features"]
    tiles = [
        f["geometry"]["coordinates"][0][0] for f in features if "measurements" in f["properties"]
    ]
    assert np.array_equal(tiles, table[:, :2] - (256, 0))
    shutil.copy(result.folder / "heatmaps/scan.geojson", annotated / "drawn/Scan.tif.geojson")
    assert corners(annotated, inside="tile") == set(map(tuple, (table[:, :2] // 256).tolist()))
