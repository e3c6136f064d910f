"""Choosing the reader for a file, and settling its resolution."""

from pathlib import Path

from coverslip.errors import SlideError
from coverslip.slides.image_reader import ImageReader
from coverslip.slides.jpeg_reader import JpegTiffReader
from coverslip.slides.names import IMAGE_SUFFIXES
from coverslip.slides.openslide_reader import OpenSlideReader
from coverslip.slides.slide import Slide
from coverslip.units import MicronsPerPixel

FINEST_MPP, COARSEST_MPP = 0.05, 10.0
# Other makers' TIFFs overlap, offset or pad their tiles, which only OpenSlide undoes.
_PLAINLY_TILED = {"aperio", "generic-tiff"}


def open_slide(path: Path) -> Slide:
    """Open a slide with the fastest reader that suits it."""
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return ImageReader(path)
    slide = OpenSlideReader(path)
    if slide.vendor in _PLAINLY_TILED and (direct := JpegTiffReader.open(path, slide)):
        slide.close()
        return direct
    return slide


def resolution(slide: Slide, *, listed: float | None, fallback: float | None) -> MicronsPerPixel:
    """The table's value for this slide, else the slide's own if plausible, else `--mpp`."""
    stated = slide.stated_mpp
    plausible = stated if stated and FINEST_MPP <= stated <= COARSEST_MPP else None
    if mpp := listed or plausible or fallback:
        return MicronsPerPixel(mpp)
    cause = "It states no usable resolution."
    if stated:
        cause = f"Its metadata states {stated:.4g} microns per pixel, which no scanner gives."
    raise SlideError(
        f"{cause} Give the microns per pixel with --mpp (20x is 0.5, 40x is 0.25), or in an "
        "'mpp' column of the table."
    )
