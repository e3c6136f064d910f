"""Regions that someone drew on a slide, and the tiles that lie in them."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from coverslip.slides.grid import TileGrid
from coverslip.slides.tiling import Tiling
from coverslip.units import Floats, Mask


@dataclass(frozen=True)
class Annotations:
    """Each class's area, in level-0 pixels."""

    regions: Mapping[str, BaseGeometry]
    cropped: bool = False
    """Whether positions count from the corner of the slide's bounds, as QuPath's do."""

    def placed(self, origin: tuple[int, int]) -> "Annotations":
        """With positions on the whole canvas of a slide whose bounds start at `origin`."""
        if not self.cropped:
            return self
        return Annotations({name: translate(area, *origin) for name, area in self.regions.items()})

    def touches(self, width: int, height: int) -> bool:
        """Whether any of them is on a slide of this size."""
        return any(
            area.intersects(shapely.box(0, 0, width, height)) for area in self.regions.values()
        )

    def area_of(self, classes: Collection[str]) -> BaseGeometry:
        """Of any of these classes, whatever their letter case."""
        wanted = {name.casefold() for name in classes}
        return shapely.union_all(
            [a for name, a in self.regions.items() if name.casefold() in wanted]
        )

    def holds(self, classes: Collection[str], grid: TileGrid) -> Mask:
        """Which tiles are over half in these classes."""
        area = self.area_of(classes)
        boxes = shapely.box(*grid.coords.T, *(grid.coords + grid.side).T)
        shapely.prepare(area)
        inside = np.asarray(shapely.contains(area, boxes))
        crossed = np.flatnonzero(shapely.intersects(area, boxes) & ~inside)
        for at, (x, y) in zip(crossed, grid.coords[crossed].tolist(), strict=True):
            part = shapely.clip_by_rect(area, x, y, x + grid.side, y + grid.side)
            inside[at] = part.area > grid.side**2 / 2
        return inside

    def select(self, tiling: Tiling, grid: TileGrid) -> TileGrid:
        """The tiles that the tiling's `inside` and `outside` leave."""
        kept = ~self.holds(tiling.outside, grid)
        if tiling.inside:
            kept &= self.holds(tiling.inside, grid)
        return grid.only(np.flatnonzero(kept))

    def signature(self, tiling: Tiling) -> str:
        """Changes whenever the regions that select tiles do."""
        areas = (shapely.normalize(self.area_of(of)).wkb for of in (tiling.inside, tiling.outside))
        return hashlib.sha256(b"".join(areas)).hexdigest()[:32]

    def outlines(self) -> dict[str, list[Floats]]:
        """Each class's closed lines, holes too, as points (x, y)."""
        return {
            name: [shapely.get_coordinates(r) for r in shapely.get_rings(shapely.get_parts(area))]
            for name, area in self.regions.items()
        }
