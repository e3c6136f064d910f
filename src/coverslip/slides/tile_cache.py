"""Tiles for training on pixels: decoded once, and kept in memory up to a bound."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from coverslip.jobs import in_threads
from coverslip.machine import usable_memory
from coverslip.slides.opening import open_slide
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import TileGrid
from coverslip.units import Integers, Pixels, TilePixels

MAX_BYTES = 16_000_000_000
# Scattered tiles are read this many at a time, so that a slide is opened once for several.
_WINDOW = 2048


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
                    tile = source.read_tiles(slide, TileGrid(corner[None], grid.side), self._size)[
                        0
                    ]
                    with self._admitting:
                        if len(self._tiles) < self._capacity:
                            self._tiles[key] = tile
                yield tile

    def fill(self, slide: TiledSlide) -> None:
        """Read every tile now, so that a damaged slide fails before training and not during it."""
        for _ in self.read(slide.source, slide.grid):
            pass


class TilePool:
    """The tiles of some slides, numbered through, slide after slide."""

    def __init__(self, slides: Sequence[TiledSlide], cache: TileCache) -> None:
        self._slides, self._cache = slides, cache
        self._sizes = [len(slide.grid.coords) for slide in slides]
        self._starts = np.cumsum([0, *self._sizes])

    def __len__(self) -> int:
        """The number of tiles."""
        return int(self._starts[-1])

    def __iter__(self) -> Iterator[Pixels]:
        """Every tile, in order."""
        for slide in self._slides:
            yield from self._cache.read(slide.source, slide.grid)

    def patients(self) -> Integers:
        """For each tile, a number for its patient."""
        numbers = np.unique([slide.patient for slide in self._slides], return_inverse=True)[1]
        return np.repeat(numbers, self._sizes)

    def read(self, numbers: Integers) -> Iterator[Pixels]:
        """These tiles, in this order. A number may repeat."""
        for start in range(0, len(numbers), _WINDOW):
            window = numbers[start : start + _WINDOW]
            wanted = np.unique(window)
            of_slides = np.split(wanted, np.searchsorted(wanted, self._starts[1:-1]))
            jobs = [(slide, part) for slide, part in enumerate(of_slides) if len(part)]
            tiles = [tile for part in in_threads(self._read_of_slide, jobs) for tile in part]
            yield from (tiles[position] for position in np.searchsorted(wanted, window))

    def _read_of_slide(self, job: tuple[int, Integers]) -> list[Pixels]:
        index, numbers = job
        slide = self._slides[index]
        return list(self._cache.read(slide.source, slide.grid.only(numbers - self._starts[index])))


def share_out(
    slides: Sequence[TiledSlide], count: int, rng: np.random.Generator
) -> list[TiledSlide]:
    """Keep `count` tiles, taken from the slides in turns so that no large one crowds others out."""
    sizes = [len(slide.grid.coords) for slide in slides]
    turns = np.concatenate([rng.permutation(tiles) + rng.random() for tiles in sizes])
    chosen = np.split(np.argsort(np.argsort(turns)) < count, np.cumsum(sizes)[:-1])
    return [
        TiledSlide(slide.patient, slide.source, slide.grid.only(np.flatnonzero(kept)))
        for slide, kept in zip(slides, chosen, strict=True)
    ]
