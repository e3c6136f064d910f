"""A sample of a cohort's tiles, read once and kept in memory for training on pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import simplejpeg

from coverslip.slides.opening import open_slide
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import TileGrid, read_tiles
from coverslip.units import Integers, Pixels, TilePixels

_QUALITY = 95


@dataclass(frozen=True)
class TiledSlide:
    """A slide, whose it is, and some of its tiles."""

    patient: str
    source: SlideSource
    grid: TileGrid

    def read(self, size: TilePixels) -> list[bytes]:
        """The tiles as JPEG, at about a sixth of their size."""
        with open_slide(self.source.path) as slide:
            tiles = (
                read_tiles(slide, corner, self.grid.side, size)
                for corner in self.grid.coords[:, None]
            )
            return [simplejpeg.encode_jpeg(tile[0], _QUALITY) for tile in tiles]


def share_out(
    slides: Sequence[TiledSlide], count: int, rng: np.random.Generator
) -> list[TiledSlide]:
    """Keep `count` tiles, taken from the slides in turns so that no large one crowds others out."""
    sizes = [len(slide.grid.coords) for slide in slides]
    turns = np.concatenate([rng.permutation(tiles) + rng.random() for tiles in sizes])
    chosen = np.split(np.argsort(np.argsort(turns)) < count, np.cumsum(sizes)[:-1])
    return [
        replace(slide, grid=TileGrid(slide.grid.coords[rows], slide.grid.side))
        for slide, rows in zip(slides, chosen, strict=True)
    ]


@dataclass(frozen=True)
class TileBank:
    """Tiles, and a number for each one's patient."""

    jpegs: Sequence[bytes]
    patients: Integers

    @classmethod
    def of(cls, read: Sequence[tuple[TiledSlide, list[bytes]]]) -> Self:
        """From slides, each with what its `read` gave."""
        patients = [slide.patient for slide, jpegs in read for _ in jpegs]
        jpegs = [jpeg for _, of_slide in read for jpeg in of_slide]
        return cls(jpegs, np.unique(patients, return_inverse=True)[1])

    def pixels(self, rows: Integers) -> Pixels:
        """These tiles, decoded."""
        return np.stack([simplejpeg.decode_jpeg(self.jpegs[row]) for row in rows.tolist()])
