"""A slide that has been checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from coverslip.errors import SlideError
from coverslip.settings import digest
from coverslip.slides.companions import slide_fingerprint
from coverslip.slides.grid import TileGrid, read_tiles, tile_grid
from coverslip.slides.opening import open_slide, resolution
from coverslip.slides.outcomes import Outcome, Status
from coverslip.slides.slide import Slide
from coverslip.slides.stain import Correction, StainMethod, fit_correction
from coverslip.slides.tiling import Tiling
from coverslip.slides.tissue import TissueMap, map_tissue, tissue_mask
from coverslip.units import MicronsPerPixel, Pixels, SlidePixels, TilePixels

if TYPE_CHECKING:
    from coverslip.slides.annotations import Annotations

# A stain is measured at a scale where nuclei are still apart from their surroundings.
_PATCHES, _PATCH_SIZE, _PATCH_MPP = 48, TilePixels(128), 1.0


@dataclass(frozen=True)
class SlideSource:
    """A slide that opens and whose resolution is known. It holds no handle."""

    name: str
    path: Path
    fingerprint: str
    mpp: MicronsPerPixel
    width: SlidePixels
    height: SlidePixels
    stain: StainMethod = "none"
    origin: tuple[int, int] = (0, 0)
    annotations: "Annotations | None" = None
    """Only if they select its tiles."""
    selection: str | None = None
    """A digest of the regions that do."""

    @classmethod
    def read(
        cls, name: str, path: Path, *, listed_mpp: float | None, fallback_mpp: float | None
    ) -> Self:
        """From the slide's header."""
        content = slide_fingerprint(path)
        with open_slide(path) as slide:
            mpp = resolution(slide.header, listed=listed_mpp, fallback=fallback_mpp)
        return cls(name, path, content, mpp, slide.width, slide.height, origin=slide.header.origin)

    def ready_for(self, tilings: Sequence[Tiling], annotations: "Annotations | None") -> Self:
        """With the first tiling's stain and regions. A slide that cannot be so cut fails now."""
        for tiling in tilings:
            tiling.side_on(self.mpp)
        tiling, source = tilings[0], replace(self, stain=tilings[0].stain)
        if tiling.inside and not annotations:
            raise SlideError("It has no file in --annotations, and --inside needs one.")
        if not (tiling.selects and annotations):
            return source
        placed = annotations.placed(self.origin)
        if placed.regions and not placed.touches(self.width, self.height):
            raise SlideError("Its annotations lie outside it. They may be those of another slide.")
        return replace(source, annotations=placed, selection=placed.signature(tiling))

    @property
    def signature(self) -> str:
        """Changes whenever the slide's tiles would."""
        return digest(self.fingerprint, self.mpp, self.stain, self.selection)

    def survey(self, slide: Slide, tiling: Tiling) -> tuple[TissueMap, TileGrid]:
        """The tissue of the opened slide, and the tiles on it."""
        tissue = map_tissue(slide, self.mpp, keep_artefacts=tiling.keep_artefacts)
        return tissue, self.grid(slide, tissue, tiling)

    def grid(self, slide: Slide, tissue: TissueMap, tiling: Tiling) -> TileGrid:
        """The tiles on that tissue, in the order that the slide is quickest to read in."""
        if self.annotations:
            grid = tiling.grid(tissue, self.mpp, partial(self.annotations.select, tiling))
        else:
            grid = tiling.grid(tissue, self.mpp)
        return grid.only(np.lexsort(grid.coords.T)) if slide.header.striped else grid

    def read_tiles(self, slide: Slide, grid: TileGrid, size: TilePixels) -> Pixels:
        """Tiles of the opened slide as networks see them, each resampled to `size`."""
        tiles = read_tiles(slide, grid.coords, grid.side, size)
        return tiles if self.stain == "none" else np.stack(list(map(self._correction, tiles)))

    @cached_property
    def _correction(self) -> Correction:
        """From small patches all over the tissue, the same for every tiling."""
        mpp = MicronsPerPixel(max(self.mpp, _PATCH_MPP))
        side = SlidePixels(round(_PATCH_SIZE * mpp / self.mpp))
        with open_slide(self.path) as slide:
            coords = tile_grid(map_tissue(slide, self.mpp), side, min_tissue=0.25).coords
            chosen = coords[:: max(1, len(coords) // _PATCHES)]
            patches = list(read_tiles(slide, chosen, side, _PATCH_SIZE)) if len(chosen) else []
        tissue = [patch[tissue_mask(patch, mpp)][::4] for patch in patches]
        return fit_correction(self.stain, np.concatenate([np.empty((0, 3), np.uint8), *tissue]))

    def require_unchanged(self) -> None:
        """One that was replaced, or still being copied, may have been read in two states."""
        if slide_fingerprint(self.path) != self.fingerprint:
            raise SlideError("It changed while it was being read. Run the same command again.")

    def outcome(self, tiles: int) -> Outcome:
        """The outcome of a slide that could be read."""
        where = " within the chosen annotations" if self.annotations else ""
        return Outcome(
            slide=self.name,
            status=Status.USED if tiles else Status.NO_TISSUE,
            reason=""
            if tiles
            else f"No tile of it has enough clean tissue{where}, so it is left out.",
            tiles=tiles,
            mpp=self.mpp,
            file=str(self.path),
        )
