"""The scanners' own formats, through OpenSlide."""

from pathlib import Path

import numpy as np
import openslide
from PIL import Image

from coverslip.errors import SlideError
from coverslip.slides.readers.samples import reduced
from coverslip.slides.slide import Box, Header, Level, Slide, damaged, square_mpp
from coverslip.units import Pixels


class OpenSlideReader(Slide):
    """Reads at a level's full size, and then averages pixels."""

    def __init__(self, path: Path) -> None:
        try:
            self._handle = openslide.OpenSlide(path)
        except openslide.OpenSlideError as error:
            raise SlideError(
                f"It cannot be opened as a slide ({error}). If it is whole, convert it to "
                "OME-TIFF, for example with QuPath's File > Export images."
            ) from error
        stated = self._handle.properties
        self._background = "#" + stated.get(openslide.PROPERTY_NAME_BACKGROUND_COLOR, "ffffff")
        left, top = (int(stated.get(f"openslide.bounds-{axis}", 0)) for axis in "xy")
        across = float(stated.get(openslide.PROPERTY_NAME_MPP_X, 0))
        sizes = zip(self._handle.level_dimensions, self._handle.level_downsamples, strict=True)
        super().__init__(
            Header(
                [Level(*size, downsample) for size, downsample in sizes],
                square_mpp(across, float(stated.get(openslide.PROPERTY_NAME_MPP_Y, across))),
                f"{stated[openslide.PROPERTY_NAME_VENDOR].title()} metadata",
                (left, top),
            )
        )

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        """Read through OpenSlide, with unscanned areas as background."""
        scale = self.levels[level].downsample * reduction
        corner = (round(box.left * scale), round(box.top * scale))
        size = (box.width * reduction, box.height * reduction)
        try:
            region = self._handle.read_region(corner, level, size)
        except openslide.OpenSlideError as error:
            raise damaged(error) from error
        picture = Image.new("RGB", size, self._background)
        picture.paste(region, mask=region)
        return reduced(np.asarray(picture), reduction)

    def close(self) -> None:
        """Release the file."""
        self._handle.close()
