"""Finding the slide in a TIFF: its levels, its colour planes and its stated resolution."""

from contextlib import suppress
from math import prod
from typing import TypeAlias
from xml.etree import ElementTree

import numpy as np
from tifffile import PHOTOMETRIC, RESUNIT, TiffFile, TiffPage, TiffPages, TiffPageSeries

from coverslip.errors import SlideError
from coverslip.slides.slide import square_mpp
from coverslip.units import MicronsPerPixel

Planes: TypeAlias = list[TiffPage]
"""One page, or three that hold red, green and blue."""

_MICRONS_IN = {"nm": 1e-3, "\u00b5m": 1, "\u03bcm": 1, "um": 1, "micron": 1, "mm": 1e3, "cm": 1e4}
_MICRONS_IN_UNIT = {RESUNIT.INCH: 25_400, RESUNIT.CENTIMETER: 1e4, RESUNIT.MILLIMETER: 1e3}
_COLOURS = {PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR}
_GREYS = {PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE}
# A label or an overview has far fewer pixels than this, of the scan's.
_SHARE_OF_ANOTHER_SCAN = 0.1
_PIXELS_OF_AN_OVERVIEW = 25_000_000


def find_levels(tiff: TiffFile) -> list[Planes]:
    """From the largest to the smallest. Labels and macro images are never among them."""
    series = _largest(tiff)
    planes = _planes(series)
    base = planes[0]
    if base.photometric not in _COLOURS | _GREYS or base.dtype not in (np.uint8, np.uint16):
        raise SlideError(
            f"Its pixels ({base.dtype}) are not RGB or grey of 8 or 16 bits. Export it as RGB."
        )
    if base.subifds:
        nested = ([page.aspage() for page in TiffPages(plane)] for plane in planes)
        others = [list(of_level) for of_level in zip(*nested, strict=True)]
    else:
        beside = tiff.pages if base.is_tiled and len(planes) == 1 and not tiff.is_ome else ()
        others = [[page] for other in beside if (page := other.aspage()).is_tiled]
    smaller = {level[0].imagewidth: level for level in others if _is_reduced(level[0], base)}
    return [planes, *(smaller[width] for width in sorted(smaller, reverse=True))]


def _area(series: TiffPageSeries) -> int:
    return series.keyframe.imagewidth * series.keyframe.imagelength


def _largest(tiff: TiffFile) -> TiffPageSeries:
    largest, *others = sorted(tiff.series, key=_area, reverse=True)
    least = max(_PIXELS_OF_AN_OVERVIEW, _SHARE_OF_ANOTHER_SCAN * _area(largest))
    if tiff.is_ome and any(_area(other) > least for other in others):
        raise SlideError(
            "It holds several scans, and all but one would be lost. Save each as a file of its "
            "own, for example with `bfconvert -series N`."
        )
    return largest


def _planes(series: TiffPageSeries) -> Planes:
    """Of a stack of focal planes, the middle one."""
    page = series.keyframe
    axes = series.axes[: len(series.axes) - len(page.axes)]
    pages = np.arange(prod(series.shape[: len(axes)])).reshape(series.shape[: len(axes)])
    if "Z" in axes:
        pages = pages.take([pages.shape[axes.index("Z")] // 2], axes.index("Z"))
    channels = pages.size * page.samplesperpixel
    # Colour or grey may have an opacity beside it, but only in the same page.
    in_one_page = {3, 4} if page.photometric in _COLOURS else {1, 2, 3}
    if channels not in (in_one_page if pages.size == 1 else {3}):
        raise SlideError(
            f"It has {channels} channels or planes, as a fluorescence image does, and only "
            "brightfield is read. If it is H&E, export it as one RGB image."
        )
    chosen = [series.pages[number] for number in pages.ravel().tolist()]
    if any(one is None or one.parent is not page.parent for one in chosen):
        raise SlideError("Its colours are in other files. Export it as one RGB image.")
    return [one.aspage() for one in chosen if one is not None]


def _is_reduced(page: TiffPage, base: TiffPage) -> bool:
    """Whether a page is the same picture, allowing for rounding."""
    if not 0 < page.imagewidth < base.imagewidth or page.samplesperpixel != base.samplesperpixel:
        return False
    expected = base.imagelength * page.imagewidth / base.imagewidth
    return abs(page.imagelength - expected) <= 1 + base.imagelength / base.imagewidth


def stated_resolution(tiff: TiffFile, page: TiffPage) -> tuple[MicronsPerPixel | None, str]:
    """Microns per pixel, and where they are stated."""
    if tiff.ome_metadata:
        with suppress(KeyError, ValueError, ElementTree.ParseError):
            for pixels in ElementTree.fromstring(tiff.ome_metadata).iterfind(".//{*}Pixels"):
                if int(pixels.attrib["SizeX"]) == page.imagewidth:
                    sizes = (_physical_size(pixels, axis) for axis in "XY")
                    return square_mpp(*sizes), "OME metadata"
    microns = _MICRONS_IN_UNIT.get(RESUNIT(page.resolutionunit))
    if imagej := tiff.imagej_metadata:
        microns = _MICRONS_IN.get(imagej.get("unit", "").replace("\\u00B5", "u"), microns)
    if not microns or "XResolution" not in page.tags or not all(page.resolution):
        return None, ""
    return square_mpp(*(microns / pixels for pixels in page.resolution)), "TIFF resolution tag"


def _physical_size(pixels: ElementTree.Element, axis: str) -> float:
    unit = pixels.get(f"PhysicalSize{axis}Unit", "um")
    return float(pixels.attrib[f"PhysicalSize{axis}"]) * _MICRONS_IN[unit]
