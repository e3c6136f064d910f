"""A slide whose tiles have coordinates."""

from contextlib import suppress
from dataclasses import dataclass

from coverslip.features.bag import Bag
from coverslip.features.layout import Layout
from coverslip.slides.annotations import Annotations
from coverslip.slides.grid import read_tiles
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import UNREADABLE
from coverslip.slides.source import SlideSource
from coverslip.units import Integers, Pixels, TilePixels


@dataclass(frozen=True)
class MappedSlide:
    """A slide, and where its tiles are among its case's."""

    position: int
    """Of its case."""
    bag: Bag
    layout: Layout
    rows: slice
    source: SlideSource | None
    """None when only its features were given."""
    annotations: Annotations

    def pictures(self, tiles: Integers, size: int) -> list[Pixels]:
        """Some of its tiles as they were scanned, or none if the slide is not at hand."""
        with suppress(*UNREADABLE):
            if self.source and len(tiles):
                with open_slide(self.source.path) as slide:
                    coords, side = self.layout.coords[tiles], self.layout.side
                    return list(read_tiles(slide, coords, side, TilePixels(size)))
        return []
