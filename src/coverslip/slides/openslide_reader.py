"""Any slide that OpenSlide opens."""

from pathlib import Path

import numpy as np
import openslide
from PIL import Image

from coverslip.errors import SlideError
from coverslip.slides.slide import Box, Level, Slide
from coverslip.units import MicronsPerPixel, Pixels

_SQUARE_PIXEL_TOLERANCE = 0.05


class OpenSlideReader(Slide):
    """Reads at a level's full size, and then averages pixels."""

    def __init__(self, path: Path) -> None:
        try:
            self._handle = openslide.OpenSlide(path)
        except openslide.OpenSlideError as error:
            raise SlideError(
                f"It cannot be opened as a slide ({error}). If it is whole, convert it to a "
                "tiled TIFF, for example with `vips tiffsave --tile --pyramid`."
            ) from error
        properties = self._handle.properties
        self.vendor = properties[openslide.PROPERTY_NAME_VENDOR]
        self.series = properties.get("dicom.SeriesInstanceUID")
        self._background = "#" + properties.get(openslide.PROPERTY_NAME_BACKGROUND_COLOR, "ffffff")
        left, top = (int(properties.get(f"openslide.bounds-{axis}", 0)) for axis in "xy")
        self.origin = (left, top)
        sizes = zip(self._handle.level_dimensions, self._handle.level_downsamples, strict=True)
        super().__init__([Level(*size, downsample) for size, downsample in sizes], self._mpp())

    def _mpp(self) -> MicronsPerPixel | None:
        """The stated resolution. Pixels that are far from square have none."""
        x = float(self._handle.properties.get(openslide.PROPERTY_NAME_MPP_X, 0))
        y = float(self._handle.properties.get(openslide.PROPERTY_NAME_MPP_Y, x))
        return MicronsPerPixel(x) if x and abs(y / x - 1) <= _SQUARE_PIXEL_TOLERANCE else None

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        """Read through OpenSlide, with unscanned areas as background."""
        scale = self.levels[level].downsample * reduction
        corner = (round(box.left * scale), round(box.top * scale))
        size = (box.width * reduction, box.height * reduction)
        try:
            region = self._handle.read_region(corner, level, size)
        except openslide.OpenSlideError as error:
            raise SlideError(f"Part of it is damaged ({error}). Copy or scan it again.") from error
        picture = Image.new("RGB", size, self._background)
        picture.paste(region, mask=region)
        return np.asarray(picture.reduce(reduction))

    def close(self) -> None:
        """Release the file."""
        self._handle.close()
