"""One microarray: its cores, their places, and what is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Self

from coverslip.errors import SlideError
from coverslip.microarrays.cores import Core
from coverslip.microarrays.detection import find_cores
from coverslip.microarrays.grid import find_grid
from coverslip.microarrays.layout import Layout
from coverslip.microarrays.placing import doubts_about, fits_otherwise, on_sheet, oriented
from coverslip.slides.slide import Slide
from coverslip.units import Pixels
from coverslip.wording import counted, listing

MOST_CORES = 3000
_OVERVIEW_SIDE = 1600


@dataclass(frozen=True)
class Survey:
    """With any doubt, no core is given a patient."""

    overview: Pixels
    downsample: int
    cores: Sequence[Core]
    astray: Sequence[Core] = ()
    doubts: list[str] = field(default_factory=list)
    unoriented: bool = False
    """Whether the cores fit the layout another way round too, and the user has not chosen."""

    @classmethod
    def given(cls, slide: Slide, cores: Sequence[Core]) -> Self:
        """Of cores that the user has checked."""
        return cls(*_overview(slide), cores)

    @classmethod
    def of(
        cls, name: str, slide: Slide, layout: Layout | None, turn: int | None, *, mirror: bool
    ) -> Self:
        """Find the cores. Their rows and columns are the layout's, where they fit it."""
        overview, downsample = _overview(slide)
        centres, radius = find_cores(overview)
        if not 0 < len(centres) <= MOST_CORES:
            raise SlideError(
                f"It shows {counted(len(centres), 'core')}, and a microarray has from 1 to "
                f"{MOST_CORES:,}. Give their places with --positions."
            )
        grid = find_grid(centres)
        places = oriented(grid.places, turn or 0, mirror=mirror)
        placed = on_sheet(places, layout) if layout else None
        numbered = (places + 1 if placed is None else placed).tolist()
        cores = [
            Core(name, row, column, round(x), round(y), round(radius * downsample))
            for (row, column), (x, y) in zip(numbered, (centres * downsample).tolist(), strict=True)
        ]
        astray = sorted(core for core, lost in zip(cores, grid.astray, strict=True) if lost)
        doubts = list(doubts_about(places, layout)) if layout else []
        if astray:
            where = listing([(core.row, core.column) for core in astray], 4)
            doubts.append(f"The place of {counted(len(astray), 'core')} is unclear: {where}.")
        if grid.too_tilted:
            doubts.append("The array is so tilted that its rows could be its columns.")
        chosen = turn is not None or mirror
        unoriented = bool(layout and not chosen and fits_otherwise(places, layout))
        return cls(overview, downsample, sorted(cores), astray, doubts, unoriented)


def _overview(slide: Slide) -> tuple[Pixels, int]:
    downsample = ceil(max(slide.width, slide.height) / _OVERVIEW_SIDE)
    return slide.overview(downsample), downsample
