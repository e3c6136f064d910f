"""Plain images, such as microarray cores and exported regions."""

import threading
from pathlib import Path

import numpy as np
from PIL import Image

from coverslip.errors import SlideError
from coverslip.slides.readers.samples import as_rgb, depth_of, reduced
from coverslip.slides.slide import BACKGROUND, Box, Header, Level, Slide, damaged
from coverslip.units import Pixels

MAX_PIXELS = 500_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "JPEG2000")
# Pillow's own limit is lower. Only readers' own processes import this module.
Image.MAX_IMAGE_PIXELS = None


class ImageReader(Slide):
    """Decodes the whole image at its first use. Dots per inch describe paper, so are ignored."""

    def __init__(self, path: Path) -> None:
        try:
            self._image: Image.Image = Image.open(path, formats=_FORMATS)
        except (OSError, SyntaxError, ValueError) as error:
            raise SlideError("It is not a whole image. Export it again.") from error
        width, height = self._image.size
        if width * height > MAX_PIXELS:
            self._image.close()
            raise SlideError(
                f"It has {width:,} x {height:,} pixels, and the limit for a plain image is "
                f"{MAX_PIXELS // 10**6} megapixels. Convert it to a tiled TIFF."
            )
        self._pixels: Pixels | None = None
        self._decoding = threading.Lock()
        super().__init__(Header([Level(width, height, 1)]))

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:  # noqa: ARG002
        """Cut the box from the decoded image."""
        with self._decoding:
            if self._pixels is None:
                self._pixels = self._decode()
        left, top, width, height = (length * reduction for length in box)
        return reduced(self._pixels[top : top + height, left : left + width], reduction)

    def _decode(self) -> Pixels:
        image = self._image
        try:
            image.load()
        except (OSError, SyntaxError, ValueError) as error:
            raise damaged(error) from error
        if image.mode.startswith("I"):
            grey = np.asarray(image, np.uint16)[..., None]
            pixels = as_rgb(grey, depth_of(int(grey.max())))
        elif image.has_transparency_data:
            glass = Image.new("RGBA", image.size, (BACKGROUND,) * 4)
            pixels = np.asarray(Image.alpha_composite(glass, image.convert("RGBA")).convert("RGB"))
        else:
            pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        image.close()
        return pixels

    def close(self) -> None:
        """Release the file and the decoded image."""
        self._image.close()
        self._pixels = None
