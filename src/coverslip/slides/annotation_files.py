"""Reading QuPath's GeoJSON, and ASAP's and ImageScope's XML. Points and lines have no area."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from coverslip.errors import InputError
from coverslip.slides.annotations import Annotations
from coverslip.slides.discovery import by_name, find_files
from coverslip.slides.names import slide_name

MAX_BYTES = 500_000_000
UNCLASSIFIED = "unclassified"
_SUFFIXES = (".geojson", ".json", ".xml")
_IMAGESCOPE_SHAPES = {"1": "rectangle", "2": "ellipse", "3": "arrow", "4": "ruler", "5": "points"}

Drawn: TypeAlias = Iterator[tuple[str | None, BaseGeometry]]


def find_annotation_files(folder: Path, slides: Iterable[str]) -> dict[str, Path]:
    """Each slide's file, called SLIDE.geojson, SLIDE.svs.xml or the like."""
    names = {name.casefold(): name for name in slides}
    files = ((slide_name(path.stem).casefold(), path) for path in find_files([folder], _SUFFIXES))
    return by_name([(names[key], path) for key, path in files if key in names])


def read_annotations(path: Path) -> Annotations:
    """Shapes of one class are joined. One that crosses itself is mended."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB. Export it without the cells.")
    is_xml, shapes = path.suffix.lower() == ".xml", defaultdict(list)
    spellings: dict[str, str] = {}
    try:
        for name, area in _xml(path) if is_xml else _geojson(json.loads(path.read_bytes())):
            name = " ".join(str(name or UNCLASSIFIED).split())
            shapes[spellings.setdefault(name.casefold(), name)].append(_mended(area))
        regions = {name: shapely.union_all(parts) for name, parts in shapes.items()}
    except (ValueError, LookupError, TypeError, AttributeError, SyntaxError, ShapelyError) as error:
        raise InputError(
            f"{path} is not whole QuPath GeoJSON, ASAP XML or ImageScope XML ({error}). Export it "
            "again."
        ) from error
    return Annotations({name: a for name, a in regions.items() if a.area}, cropped=not is_xml)


def _mended(area: BaseGeometry) -> BaseGeometry:
    valid = shapely.make_valid(area, method="structure", keep_collapsed=False)
    return shapely.MultiPolygon([p for p in shapely.get_parts(shapely.get_parts(valid)) if p.area])


def _geojson(content: Any) -> Drawn:  # noqa: ANN401
    for feature in content if isinstance(content, list) else content.get("features", [content]):
        properties = feature.get("properties") or {}
        kind = properties.get("objectType", "annotation")
        if kind == "cell" or not (geometry := feature.get("geometry", feature)):
            continue
        named = properties.get("classification") or properties.get("name")
        if isinstance(named, dict):
            named = named.get("name") or ": ".join(named.get("names", ()))
        yield named or (None if kind == "annotation" else kind), shape(geometry)


def _xml(path: Path) -> Drawn:
    root = ElementTree.parse(path).getroot()
    if root.tag not in {"ASAP_Annotations", "Annotations"}:
        raise ValueError(f"it starts with <{root.tag}>")
    return _asap(root) if root.tag == "ASAP_Annotations" else _imagescope(root)


def _asap(root: ElementTree.Element) -> Drawn:
    for annotation in root.iter("Annotation"):
        ordered = sorted(
            annotation.iter("Coordinate"), key=lambda point: int(point.attrib["Order"])
        )
        if annotation.get("Type") in {"Polygon", "Rectangle", "Spline"} and len(ordered) > 2:
            group = annotation.get("PartOfGroup")
            yield None if group == "None" else group, shapely.Polygon(_points(ordered))


def _imagescope(root: ElementTree.Element) -> Drawn:
    """A region is in the class of its layer and in that of its text. Holes are the layer's."""
    for layer in root.iter("Annotation"):
        regions = [(region, _mended(_region(region))) for region in layer.iter("Region")]
        holes = shapely.union_all([a for region, a in regions if region.get("NegativeROA") == "1"])
        for region, area in regions:
            for name in list(filter(None, (layer.get("Name"), region.get("Text")))) or [""]:
                yield name, area - holes


def _region(region: ElementTree.Element) -> BaseGeometry:
    points = _points(region.iter("Vertex"))
    kind = region.get("GeoShape", _IMAGESCOPE_SHAPES.get(region.get("Type", ""), "")).casefold()
    if len(points) == 2 and kind == "rectangle":
        return shapely.MultiPoint(points).envelope
    if len(points) == 2 and kind == "ellipse":
        turns = np.linspace(0, 2 * np.pi, 256, endpoint=False)
        circle = np.column_stack([np.cos(turns), np.sin(turns)])
        return shapely.Polygon(points.mean(axis=0) + circle * np.ptp(points, axis=0) / 2)
    return shapely.Polygon(points if len(points) > 2 and kind not in {"points", "ruler"} else None)


def _points(elements: Iterable[ElementTree.Element]) -> np.ndarray:
    """Both programs write the decimal mark of the computer that they run on."""
    return np.array(
        [[float(one.attrib[axis].replace(",", ".")) for axis in "XY"] for one in elements]
    )
