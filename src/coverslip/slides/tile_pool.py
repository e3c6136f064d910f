"""The tiles of several slides as one numbered set, to be drawn from."""

from collections.abc import Iterator, Sequence

import numpy as np

from coverslip.jobs import in_threads
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.units import Integers, Pixels

# Scattered tiles are read this many at a time, so that a slide is opened once for several.
_WINDOW = 2048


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
