"""What a method learns from and scores: a patient's slides, or one slide. It carries no label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from coverslip.features.bag import Bag
from coverslip.features.layout import Layout
from coverslip.slides.source import SlideSource
from coverslip.slides.tile_cache import TileCache, TiledSlide
from coverslip.slides.tile_pool import TilePool
from coverslip.units import Floats, Integers


@dataclass(frozen=True, eq=False)
class Case:
    """A patient's bags. Their tiles are numbered through, slide after slide."""

    patient: str
    bags: tuple[Bag, ...]
    context: tuple[Bag, ...] = ()
    """The same slides at a coarser scale, where a method needs that."""
    sources: tuple[SlideSource, ...] = ()
    """The slides themselves, where they were given."""
    cache: TileCache | None = None
    """Through which their tiles are read, where a method needs that."""
    slide: str = ""
    """Set where each slide is a case of its own."""

    @property
    def name(self) -> str:
        """What tells this case from the others."""
        return self.slide or self.patient

    @property
    def tiles(self) -> int:
        """The number of tiles over all slides."""
        return sum(bag.tiles for bag in self.bags)

    @property
    def rows_of_bags(self) -> list[slice]:
        """Which of the tiles are each slide's."""
        ends = accumulate(bag.tiles for bag in self.bags)
        return [slice(end - bag.tiles, end) for bag, end in zip(self.bags, ends, strict=True)]

    @property
    def mean(self) -> Floats:
        """The mean tile."""
        return self._over_tiles([bag.mean for bag in self.bags])

    @property
    def deviation(self) -> Floats:
        """Each feature's standard deviation over the tiles."""
        mean = self.mean
        squares = [bag.variance + (bag.mean - mean) ** 2 for bag in self.bags]
        return np.sqrt(self._over_tiles(squares))

    @cached_property
    def extremes(self) -> Floats:
        """Each feature's highest value over the tiles, and then each one's lowest."""
        ends = np.array([bag.ends for bag in self.bags], np.float64)
        return np.concatenate([ends[:, 0].max(axis=0), ends[:, 1].min(axis=0)])

    def unusual(self, count: int) -> Integers:
        """About so many of the tiles that are least like the rest of their slide."""
        pairs, each = zip(self.bags, self.rows_of_bags, strict=True), count // len(self.bags)
        return np.concatenate([rows.start + bag.unusual[:each] for bag, rows in pairs])

    def _over_tiles(self, of_bags: Sequence[Floats]) -> Floats:
        return np.asarray(np.average(of_bags, axis=0, weights=[bag.tiles for bag in self.bags]))

    def features(self, tiles: Integers | slice = slice(None)) -> Floats:
        """Of all tiles, or of some in rising order, shaped (tiles, width)."""
        if len(self.bags) == 1:
            return self.bags[0].features(tiles)
        chosen = np.arange(self.tiles)[tiles]
        return np.concatenate(
            [
                bag.features(chosen[(rows.start <= chosen) & (chosen < rows.stop)] - rows.start)
                for bag, rows in zip(self.bags, self.rows_of_bags, strict=True)
            ]
        )

    @cached_property
    def coarse(self) -> "Case":
        """The patient at the coarser scale alone."""
        return Case(self.patient, self.context, sources=self.sources, slide=self.slide)

    @cached_property
    def places(self) -> Integers:
        """Each tile's slide, row and column, shaped (tiles, 3). Every slide has its own grid."""
        return np.concatenate(
            [
                np.column_stack([np.full(len(layout.coords), slide), layout.cells])
                for slide, layout in enumerate(self._layouts())
            ]
        )

    @cached_property
    def parents(self) -> Integers:
        """For each tile, the number of the coarse tile that holds it."""
        parents, start = [], 0
        for fine, coarse in zip(self._layouts(), self.coarse._layouts(), strict=True):
            parents.append(start + fine.parents_in(coarse))
            start += len(coarse.coords)
        return np.concatenate(parents)

    def tiled_slides(self) -> list[TiledSlide]:
        """The slides, each with its bag's tiles."""
        pairs = zip(self.sources, self._layouts(), strict=True)
        return [TiledSlide(self.patient, source, layout.grid) for source, layout in pairs]

    def _layouts(self) -> list[Layout]:
        layouts = [bag.layout for bag in self.bags if bag.layout]
        assert len(layouts) == len(self.bags)
        return layouts


def patient_numbers(cases: Sequence[Case]) -> Integers:
    """For each case, a number from 0 that the same patient's other slides share."""
    return numbered(case.patient if case.slide else at for at, case in enumerate(cases))


def numbered(owners: Iterable[object]) -> Integers:
    """A number for each, from 0 in the order that they first come."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(owner, len(numbers)) for owner in owners])


def pixels_of(*cases: Case) -> TilePool:
    """The tiles of these patients, numbered through, patient after patient."""
    assert cases[0].cache
    return TilePool([slide for case in cases for slide in case.tiled_slides()], cases[0].cache)
