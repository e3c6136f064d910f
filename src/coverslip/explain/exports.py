"""A slide's tile scores for other programs: a table, and GeoJSON for QuPath."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image

from coverslip.features.layout import Layout
from coverslip.files import write_csv, write_text
from coverslip.slides.tissue import tissue_mask
from coverslip.units import Floats, MicronsPerPixel, Pixels

_DECIMALS = 4
_TILE = (
    '{"type":"Feature","geometry":{"type":"Polygon","coordinates":'
    "[[[%d,%d],[%d,%d],[%d,%d],[%d,%d],[%d,%d]]]},"
    '"properties":{"objectType":"tile","color":[%d,%d,%d],"measurements":{MEASUREMENTS}}}'
)
_TISSUE = {"objectType": "annotation", "classification": {"name": "Tissue", "color": [0, 158, 115]}}


def write_tile_table(path: Path, layout: Layout, scores: Mapping[str, Floats]) -> None:
    """A row for each tile, with its top-left corner on the slide's whole canvas."""
    columns = [*layout.coords.T.tolist(), [layout.side] * len(layout.coords), *_rounded(scores)]
    write_csv(path, ["x", "y", "side", *scores], zip(*columns, strict=True))


def write_geojson(
    path: Path,
    layout: Layout,
    scores: Mapping[str, Floats],
    colours: Pixels,
    thumbnail: Image.Image | None,
) -> None:
    """Positions count from the slide's bounds, because QuPath crops to those."""
    outlines = _tissue(thumbnail, layout) if thumbnail else ()
    features = [
        json.dumps({"type": "Feature", "geometry": outline, "properties": _TISSUE})
        for outline in outlines
    ]
    # A slide has thousands of tiles, and filling in text is about twice as fast as the encoder.
    names = (json.dumps(name).replace("%", "%%") for name in scores)
    tile = _TILE.replace("MEASUREMENTS", ",".join(f"{name}:%r" for name in names))
    square = layout.side * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    rings = (layout.coords[:, None] - layout.origin + square).reshape(len(colours), -1)
    columns = [*np.hstack([rings, colours]).T.tolist(), *_rounded(scores)]
    features += [tile % numbers for numbers in zip(*columns, strict=True)]
    write_text(path, '{"type":"FeatureCollection","features":[' + ",".join(features) + "]}")


def _rounded(scores: Mapping[str, Floats]) -> list[list[float]]:
    """A list for each column."""
    return [values.astype(np.float64).round(_DECIMALS).tolist() for values in scores.values()]


def _tissue(thumbnail: Image.Image, layout: Layout) -> Iterator[object]:
    """Pieces and holes under a quarter of a tile are left out."""
    assert layout.mpp
    zoom = np.array([layout.width, layout.height]) / thumbnail.size
    mask = tissue_mask(np.asarray(thumbnail), MicronsPerPixel(layout.mpp * zoom[0]))
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    area: shapely.Geometry = shapely.Polygon()
    for contour in contours:
        if cv2.contourArea(contour) * zoom.prod() >= layout.side**2 / 4:
            ring = (cv2.approxPolyDP(contour, 1, closed=True)[:, 0] + 0.5) * zoom - layout.origin
            if len(ring) > 2:
                # A hole lies within one more contour than the tissue around it does.
                piece = shapely.make_valid(
                    shapely.Polygon(ring.round()), method="structure", keep_collapsed=False
                )
                area = shapely.symmetric_difference(area, piece)
    for part in shapely.get_parts(area):
        if part.area:
            yield shapely.geometry.mapping(part)
