"""Tiles for training on pixels: decoded once, and kept in memory up to a bound."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from coverslip.machine import usable_memory
from coverslip.slides.grid import TileGrid
from coverslip.slides.opening import open_slide
from coverslip.slides.source import SlideSource
from coverslip.units import Pixels, TilePixels

MAX_BYTES = 16_000_000_000


@dataclass(frozen=True)
class TiledSlide:
    """A slide, whose it is, and some of its tiles."""

    patient: str
    source: SlideSource
    grid: TileGrid


class TileCache:
    """Keeps the first tiles that fit. Tiles are drawn at random, so no later one is worth more.

    Nothing is compressed, so a result never depends on what was kept.
    """

    def __init__(self, size: TilePixels) -> None:
        self._size = size
        self._capacity = min(MAX_BYTES, usable_memory() // 4) // (3 * size**2)
        self._tiles: dict[tuple[object, ...], Pixels] = {}
        self._admitting = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process starts with an empty one."""
        return TileCache, (self._size,)

    def read(self, source: SlideSource, grid: TileGrid) -> Iterator[Pixels]:
        """Each tile of the grid in turn. The slide is opened only if one is not here."""
        signature, slide = source.signature, None
        with ExitStack() as handle:
            for corner in grid.coords:
                key = (signature, grid.side, *corner.tolist())
                if (tile := self._tiles.get(key)) is None:
                    slide = slide or handle.enter_context(open_slide(source.path))
                    one = TileGrid(corner[None], grid.side)
                    tile = source.read_tiles(slide, one, self._size)[0]
                    with self._admitting:
                        if len(self._tiles) < self._capacity:
                            self._tiles[key] = tile
                yield tile

    def fill(self, slide: TiledSlide) -> None:
        """Read every tile now, so that a damaged slide fails before training and not during it."""
        for _ in self.read(slide.source, slide.grid):
            pass
