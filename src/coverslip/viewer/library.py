"""A run's slides and tile scores as pictures. Requests name them by number, never by path."""

from collections.abc import Mapping
from functools import lru_cache
from math import ceil, log2
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import simplejpeg

from coverslip.explain.atlas import FOLDER, INDEX, Atlas
from coverslip.explain.heatmaps import paint
from coverslip.files import read_csv
from coverslip.slides.readers.choice import open_here
from coverslip.slides.slide import BACKGROUND, Box, Slide, resize
from coverslip.units import Floats, Integers, Pixels
from coverslip.viewer.world import TILE

_KEPT_OPEN = 4
# A slide with few levels is read whole only once, for all views that are further out than this.
_OVERVIEW_SIDE, _MOST_PIXELS_READ = 4096, 4096


class TileScores(NamedTuple):
    """A slide's table of tiles."""

    coords: Integers
    of_layers: list[Floats]


class Library:
    """Threads may use it at the same time."""

    def __init__(self, folder: Path, files: Mapping[str, Path]) -> None:
        """`files` has the slides that were found, by name."""
        self.atlas = Atlas.read(folder / FOLDER / INDEX)
        self.files = files
        self._folder = folder / FOLDER
        self.scores = lru_cache(_KEPT_OPEN)(self._read_scores)
        self._slide = lru_cache(_KEPT_OPEN)(self._open)
        self._overview = lru_cache(_KEPT_OPEN)(self._read_overview)

    def picture(self, slide: int, box: Box, size: int = TILE) -> bytes:
        """A square of the slide, as JPEG."""
        opened, downsample = self._slide(slide), box.width / size
        level = max(
            lv.downsample for lv in opened.levels if lv.downsample <= max(1, 1.01 * downsample)
        )
        if box.width / level <= _MOST_PIXELS_READ:
            pixels = opened.read(box, size, size)
        else:
            overview, shrink = self._overview(slide)
            left, top, side, _ = (max(0, length // shrink) for length in box)
            part = overview[top : top + side, left : left + side]
            padding = ((0, side - len(part)), (0, side - part.shape[1]), (0, 0))
            pixels = resize(np.pad(part, padding, constant_values=BACKGROUND), size, size)
        return bytes(simplejpeg.encode_jpeg(pixels, 85, colorsubsampling="420", fastdct=True))

    def heat(self, slide: int, layer: int, box: Box) -> bytes:
        """A layer's colours over a square of the slide, as PNG, clear where there is no tile."""
        entry = self.atlas.slides[slide]
        table = self.scores(slide)
        scale = self.atlas.layers[layer].scale
        near = (np.abs(table.coords - box[:2]) < box.width + entry.side).all(axis=1)
        colours = scale.colours(scale.positions(table.of_layers[layer][near]))
        opaque = np.pad(colours[:, ::-1], ((0, 0), (0, 1)), constant_values=255)
        canvas = np.zeros((TILE, TILE, 4), np.uint8)
        paint(
            canvas, table.coords[near] - box[:2], entry.side, entry.step, TILE / box.width, opaque
        )
        return cv2.imencode(".png", canvas)[1].tobytes()

    def _read_scores(self, slide: int) -> TileScores:
        rows = read_csv(self._folder / Path(self.atlas.slides[slide].table).name)
        columns = [[row[layer.column] for row in rows] for layer in self.atlas.layers]
        coords = np.array([(row["x"], row["y"]) for row in rows], np.int64)
        return TileScores(coords, list(np.array(columns, np.float64)))

    def _open(self, slide: int) -> Slide:
        return open_here(self.files[self.atlas.slides[slide].name])

    def _read_overview(self, slide: int) -> tuple[Pixels, int]:
        opened = self._slide(slide)
        shrink = 2 ** max(0, ceil(log2(max(opened.width, opened.height) / _OVERVIEW_SIDE)))
        return opened.overview(shrink), shrink
