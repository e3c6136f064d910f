"""How slides are cut, by physical size, whatever their resolution."""

from collections.abc import Callable
from math import floor, isclose, log2
from typing import Annotated, Self, TypeAlias

import numpy as np
from pydantic import AfterValidator, Field

from coverslip.errors import SlideError
from coverslip.settings import OneOrMore, Record
from coverslip.slides.grid import TileGrid, in_strips, tile_grid
from coverslip.slides.stain import StainMethod
from coverslip.slides.tissue import TissueMap
from coverslip.units import (
    Microns,
    MicronsPerPixel,
    SlidePixels,
    TilePixels,
)

_MPP_AT_1X = 10.0
_NESTING_MAGNIFICATION = 40
_MAX_ENLARGEMENT = 1.5


Classes: TypeAlias = Annotated[
    OneOrMore[str],
    AfterValidator(lambda names: tuple(sorted({" ".join(n.casefold().split()) for n in names}))),
]


class TileOptions(Record):
    """How a user asks for slides to be cut."""

    magnification: float = Field(20, ge=0.5, le=200)
    """A resolution: 20x is 0.5 microns per pixel, whatever the scanner's objective."""
    tile_size: TilePixels = Field(TilePixels(256), ge=32, le=4096)
    min_tissue: float = Field(0.25, gt=0, le=1)
    """The share of a tile that must be tissue."""
    stride: TilePixels | None = Field(None, ge=16, le=4096)
    """From one tile to the next, if not the tile's size."""
    stain: StainMethod = "none"
    """How each slide's colours are normalised."""
    inside: Classes = ()
    """If given, a tile must be over half in these annotated classes."""
    outside: Classes = ()
    """A tile that is over half in these is left out."""
    keep_artefacts: bool = False
    """Whether ink, coverslip edges and blurred regions count as tissue."""
    max_tiles: int | None = Field(None, ge=1)
    """Of a slide. More are thinned evenly."""


class Tiling(TileOptions):
    """How slides are cut."""

    parents_of: float | None = None
    """A finer magnification. The tiles are then exactly those that hold one of its tiles."""

    def over(self, magnification: float) -> Self | None:
        """The tiling of these tiles' parents, if tiles of that magnification hold whole ones."""
        ratio = self.magnification / magnification
        if self.stride or ratio < 2 or not isclose(ratio, round(ratio)):
            return None
        return self.model_copy(
            update={"magnification": magnification, "parents_of": self.magnification}
        )

    def __str__(self) -> str:
        """A summary for messages."""
        stride = f" every {self.stride} px" if self.stride else ""
        sides = {"inside": self.inside, "outside": self.outside}
        chosen = "".join(f", {side} {' or '.join(of)}" for side, of in sides.items() if of)
        chosen += ", with artefacts" if self.keep_artefacts else ""
        chosen += f", at most {self.max_tiles:,} a slide" if self.max_tiles else ""
        stain = "" if self.stain == "none" else f"{self.stain.title()}-normalised "
        return f"{stain}{self.tile_size} px tiles{stride} at {self.magnification:g}x{chosen}"

    @property
    def selects(self) -> bool:
        """Whether annotations decide which tiles are kept."""
        return bool(self.inside or self.outside)

    @property
    def children(self) -> Self:
        """Undo `over`. A plain tiling is its own."""
        magnification = self.parents_of or self.magnification
        return self.model_copy(update={"magnification": magnification, "parents_of": None})

    def grid(
        self,
        tissue: TissueMap,
        slide_mpp: MicronsPerPixel,
        select: Callable[[TileGrid], TileGrid] = lambda grid: grid,
    ) -> TileGrid:
        """The tiles to keep. Parents follow the children that `select` leaves."""
        side = self.side_on(slide_mpp)
        if not self.parents_of:
            on_tissue = tile_grid(tissue, side, self.min_tissue, self.step(side))
            return select(on_tissue).thinned(self.max_tiles)
        cells = np.unique(self.children.grid(tissue, slide_mpp, select).coords // side, axis=0)
        return TileGrid(in_strips(cells[:, 0], cells[:, 1]) * side, side)

    def step(self, side: SlidePixels) -> SlidePixels:
        """From one tile to the next, on a slide where tiles have this side."""
        return SlidePixels(max(1, round(side * (self.stride or self.tile_size) / self.tile_size)))

    @property
    def tile_mpp(self) -> MicronsPerPixel:
        """The resolution of a tile."""
        return MicronsPerPixel(_MPP_AT_1X / self.magnification)

    @property
    def side_microns(self) -> Microns:
        """A tile's side on the glass."""
        return Microns(self.tile_size * self.tile_mpp)

    def side_on(self, slide_mpp: MicronsPerPixel) -> SlidePixels:
        """A tile's side on a slide of this resolution.

        It is rounded near 40x and then doubled, so the grids of 40x, 20x, 10x and 5x nest exactly.
        """
        if self.parents_of:
            ratio = round(self.parents_of / self.magnification)
            return SlidePixels(ratio * self.children.side_on(slide_mpp))
        if slide_mpp > self.tile_mpp * _MAX_ENLARGEMENT:
            raise SlideError(
                f"At {slide_mpp:.3g} microns per pixel it is too coarse for "
                f"{self.magnification:g}x. Use --magnification {_MPP_AT_1X / slide_mpp:.3g} "
                "or less."
            )
        multiple: int = 2 ** max(0, floor(log2(_NESTING_MAGNIFICATION / self.magnification)))
        return SlidePixels(multiple * max(1, round(self.side_microns / multiple / slide_mpp)))
