"""Where a slide's tiles lie."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from coverslip.slides.grid import TileGrid
from coverslip.units import Floats, Integers, SlidePixels

_USUAL_SIDE = SlidePixels(256)


@dataclass(frozen=True)
class Layout:
    """Lengths are in level-0 pixels, unless another tool gave only microns."""

    coords: Integers
    """Top-left corners (x, y)."""
    side: SlidePixels
    width: SlidePixels
    height: SlidePixels
    step: SlidePixels
    """From one tile to the next. It is less than the side where tiles overlap."""
    origin: tuple[int, int] = (0, 0)
    """Of the slide's bounds, where that is known."""
    mpp: float | None = None
    unit: Literal["pixels", "microns"] = "pixels"

    @classmethod
    def around(cls, corners: Floats | Integers, side: float | None = None) -> Self:
        """The smallest that holds these tiles. Their usual step stands in for an unknown side."""
        coords = np.rint(corners).astype(np.int64)
        step = usual_step(coords) or SlidePixels(round(side or _USUAL_SIDE))
        length = SlidePixels(max(1, round(side or step)))
        width, height = (SlidePixels(max(1, int(far) + length)) for far in coords.max(axis=0))
        return cls(coords, length, width, height, SlidePixels(max(1, min(step, length))))

    @property
    def grid(self) -> TileGrid:
        """The tiles, to be read."""
        return TileGrid(self.coords, self.side)

    @property
    def cells(self) -> Integers:
        """Each tile's row and column, from 0. Another tool's tiles can start before the slide."""
        cells = self.coords[:, ::-1] // self.step
        return np.asarray(cells - cells.min(axis=0, initial=0))

    def in_pixels(self, mpp: float) -> Self:
        """The same tiles on a slide of this resolution."""
        if self.unit == "pixels":
            return self
        side, step = (SlidePixels(max(1, round(length / mpp))) for length in (self.side, self.step))
        coords = np.rint(self.coords / mpp).astype(np.int64)
        return replace(self, coords=coords, side=side, step=step, unit="pixels")

    def parents_in(self, coarse: "Layout") -> Integers:
        """For each tile, the position of the tile of `coarse` that holds it."""
        position = {corner: at for at, corner in enumerate(map(tuple, coarse.coords.tolist()))}
        corners = (self.coords // coarse.side * coarse.side).tolist()
        return np.array([position[tuple(corner)] for corner in corners])


def usual_step(coords: Integers) -> SlidePixels | None:
    """The commonest distance between neighbours in a row or a column."""
    steps = np.concatenate(
        [np.diff(coords[np.lexsort(keys)], axis=0) for keys in (coords.T, coords.T[::-1])]
    )
    in_line = np.abs(steps[(steps == 0).sum(axis=1) == 1]).max(axis=1, initial=0)
    lengths, counts = np.unique(in_line, return_counts=True)
    return SlidePixels(int(lengths[counts.argmax()])) if len(lengths) else None
