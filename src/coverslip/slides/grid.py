"""The tiles of one slide: laying them on its tissue, thinning them, and reading them."""

from dataclasses import dataclass
from math import ceil

import cv2
import numpy as np

from coverslip.slides.slide import Box, Slide
from coverslip.slides.tissue import BLUR, TissueMap
from coverslip.units import (
    Integers,
    Mask,
    Pixels,
    SlidePixels,
    TilePixels,
)

# Tiles are ordered in upright strips, so that a reader's small cache holds what rows share.
_STRIP_TILES = 16
_MOST_INK, _MOST_BLUR = 0.05, 0.5


@dataclass(frozen=True)
class TileGrid:
    """The tiles of one slide that hold tissue."""

    coords: Integers
    """Top-left corners (x, y) in level-0 pixels, shaped (tiles, 2)."""
    side: SlidePixels

    def only(self, rows: Integers) -> "TileGrid":
        """Some of the tiles."""
        return TileGrid(self.coords[rows], self.side)

    def thinned(self, most: int | None) -> "TileGrid":
        """One tile from each of `most` equal patches of the tissue, the same every time."""
        if not most or len(self.coords) <= most:
            return self
        rng, chosen = np.random.default_rng(0), []
        patches = [(np.arange(len(self.coords)), most)]
        while patches:
            rows, count = patches.pop()
            if count == 1:
                chosen.append(rng.choice(rows))
                continue
            corners, half = self.coords[rows], count // 2
            along = rows[np.argsort(corners[:, np.ptp(corners, axis=0).argmax()], kind="stable")]
            cut = len(rows) * half // count
            patches += [(along[:cut], half), (along[cut:], count - half)]
        return self.only(np.sort(chosen))


def tile_grid(
    tissue: TissueMap, side: SlidePixels, min_tissue: float, step: SlidePixels | None = None
) -> TileGrid:
    """Keep the cells with enough tissue, on a grid from the slide's origin."""
    step = step or side
    reach, pace = side / tissue.downsample, step / tissue.downsample
    (tops, bottoms), (lefts, rights) = (
        _cell_edges(length, reach, pace) for length in tissue.mask.shape
    )

    def area_of(mask: Mask) -> Integers:
        sums = np.asarray(cv2.integral(mask.view(np.uint8)), np.int32)
        bands = sums[bottoms] - sums[tops]
        return np.asarray(bands[:, rights] - bands[:, lefts])

    whole = max(1, round(reach)) ** 2
    kept = area_of(tissue.mask) >= min_tissue * whole
    for kind, found in tissue.artefacts.items():
        if found.any():
            kept &= area_of(found) <= (_MOST_BLUR if kind == BLUR else _MOST_INK) * whole
    rows, columns = np.nonzero(kept)
    return TileGrid(in_strips(columns, rows) * step, side)


def in_strips(columns: Integers, rows: Integers) -> Integers:
    """Cells (x, y) in the order that they are read."""
    order = np.lexsort((columns, rows, columns // _STRIP_TILES))
    return np.column_stack([columns, rows])[order].astype(np.int64)


def _cell_edges(length: int, reach: float, pace: float) -> tuple[Integers, Integers]:
    """Where each cell starts and ends along one axis of the mask, at least a pixel apart."""
    exact = np.arange(ceil(length / pace)) * pace
    starts = np.minimum(np.round(exact).astype(np.int64), length - 1)
    return starts, np.clip(np.round(exact + reach).astype(np.int64), starts + 1, length)


def read_tiles(slide: Slide, coords: Integers, side: SlidePixels, size: TilePixels) -> Pixels:
    """The tiles at these corners, each resampled to `size`."""
    return slide.read_each([Box(x, y, side, side) for x, y in coords.tolist()], size, size)
