"""Laying a slide on Leaflet's map of the world, which is a square in the Mercator projection."""

from dataclasses import dataclass
from math import atan, ceil, degrees, floor, log2, log10, pi, sinh

from coverslip.explain.atlas import AtlasSlide
from coverslip.slides.slide import Box

TILE = 512
_WORLD_AT_ZOOM_0 = 256
_LONGEST_BAR = 180


@dataclass(frozen=True)
class World:
    """The slide starts at the square's top-left corner."""

    slide: AtlasSlide

    @property
    def native_zoom(self) -> int:
        """The zoom at which a pixel of the slide is one of the screen."""
        return max(1, ceil(log2(max(self.slide.width, self.slide.height) / _WORLD_AT_ZOOM_0)))

    def downsample(self, zoom: float) -> float:
        """Pixels of the slide to one of the screen."""
        return float(2 ** (self.native_zoom - zoom))

    def place(self, x: float, y: float) -> tuple[float, float]:
        """The latitude and longitude of a point of the slide."""
        side = _WORLD_AT_ZOOM_0 * self.downsample(0)
        return degrees(atan(sinh(pi * (1 - 2 * y / side)))), 360 * x / side - 180

    def corners(self, box: Box) -> list[tuple[float, float]]:
        """Leaflet's bounds of a part of the slide."""
        return [
            self.place(box.left, box.top),
            self.place(box.left + box.width, box.top + box.height),
        ]

    def box(self, zoom: int, column: int, row: int) -> Box | None:
        """What one of the map's tiles shows, if it touches the slide."""
        if not 0 <= zoom <= self.native_zoom or min(column, row) < 0:
            return None
        side = round(TILE * self.downsample(zoom))
        box = Box(column * side, row * side, side, side)
        return box if box.left < self.slide.width and box.top < self.slide.height else None

    def scale_bar(self, zoom: float) -> tuple[float, str]:
        """A round length, in pixels of the screen and in words."""
        per_pixel = self.downsample(zoom) * (self.slide.mpp or 1)
        power = 10 ** floor(log10(_LONGEST_BAR * per_pixel))
        length = max(step * power for step in (1, 2, 5) if step * power <= _LONGEST_BAR * per_pixel)
        microns = f"{length / 1000:g} mm" if length >= 1000 else f"{length:g} µm"
        return length / per_pixel, microns if self.slide.mpp else f"{length:,.0f} pixels"
