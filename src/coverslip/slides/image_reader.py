"""Plain PNG and JPEG images, such as microarray cores and exported regions."""

import threading
from pathlib import Path

import numpy as np
from PIL import Image, JpegImagePlugin, PngImagePlugin

from coverslip.errors import SlideError
from coverslip.slides.slide import BACKGROUND, Box, Level, Slide
from coverslip.units import Pixels

MAX_PIXELS = 500_000_000
# Pillow's own `open` stops at 179 megapixels, and lifting that would lift it for the whole process.
_FORMATS = {b"\x89P": PngImagePlugin.PngImageFile, b"\xff\xd8": JpegImagePlugin.JpegImageFile}


class ImageReader(Slide):
    """Decodes the whole image at its first use. Dots per inch describe paper, so are ignored."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            decoder = _FORMATS.get(file.read(2), PngImagePlugin.PngImageFile)
        try:
            self._image: Image.Image = decoder(path)
        except (OSError, SyntaxError, ValueError) as error:
            raise SlideError("It is not a whole PNG or JPEG image. Export it again.") from error
        width, height = self._image.size
        if width * height > MAX_PIXELS:
            self._image.close()
            raise SlideError(
                f"It has {width:,} x {height:,} pixels, and the limit for a plain image is "
                f"{MAX_PIXELS // 10**6} megapixels. Convert it to a tiled TIFF."
            )
        self._pixels: Pixels | None = None
        self._decoding = threading.Lock()
        super().__init__([Level(width, height, 1)], stated_mpp=None)

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:  # noqa: ARG002
        """Cut the box from the decoded image."""
        with self._decoding:
            if self._pixels is None:
                self._pixels = self._decode()
        left, top, width, height = (length * reduction for length in box)
        part = self._pixels[top : top + height, left : left + width]
        return part if reduction == 1 else np.asarray(Image.fromarray(part).reduce(reduction))

    def _decode(self) -> Pixels:
        image = self._image
        try:
            image.load()
        except (OSError, SyntaxError, ValueError) as error:
            raise SlideError(f"It is damaged ({error}). Copy or export it again.") from error
        if image.has_transparency_data:
            glass = Image.new("RGBA", image.size, (BACKGROUND,) * 4)
            image = Image.alpha_composite(glass, image.convert("RGBA"))
        pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        self._image.close()
        return pixels

    def close(self) -> None:
        """Release the file and the decoded image."""
        self._image.close()
        self._pixels = None
