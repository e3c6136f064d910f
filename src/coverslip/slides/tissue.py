"""Telling tissue from glass on a small picture of a slide.

Tissue is whatever has more colour than this slide's glass. The threshold is fixed and low, not
Otsu's: Otsu always splits a picture in two, so it drops pale tissue beside dark tissue and half of
an image that has no glass.
"""

from dataclasses import dataclass
from math import ceil

import cv2
import numpy as np

from coverslip.slides.slide import Slide
from coverslip.units import Floats, Mask, Microns, MicronsPerPixel, Pixels

_OVERVIEW_MPP = MicronsPerPixel(8)
_OVERVIEW_SIDES = (512, 4096)
_WIDEST_CLOSED_GAP = Microns(24)

_MIN_CHROMA = 10
_BLACK_BELOW = 40
_GLASS_ABOVE = 160
_GLASS_MAX_CHROMA = 36
_GLASS_MAX_VARIATION = 4
_GLASS_MIN_SHARE = 0.02


@dataclass(frozen=True)
class TissueMap:
    """A slide's overview and its tissue, both `downsample` times smaller than level 0."""

    overview: Pixels
    mask: Mask
    downsample: int


def map_tissue(slide: Slide, mpp: MicronsPerPixel) -> TissueMap:
    """Find the tissue of a slide. The result is the same for every tiling."""
    longest = max(slide.width, slide.height)
    least, most = _OVERVIEW_SIDES
    downsample = max(1, min(round(_OVERVIEW_MPP / mpp), longest // least), ceil(longest / most))
    overview = slide.overview(downsample)
    return TissueMap(overview, tissue_mask(overview, MicronsPerPixel(mpp * downsample)), downsample)


def tissue_mask(picture: Pixels, mpp: MicronsPerPixel) -> Mask:
    """Which pixels show tissue. White, grey, tinted and black backgrounds do not."""
    smooth = np.asarray(cv2.blur(picture, (3, 3)), np.uint8)
    glass = _glass_colour(smooth, mpp)
    darkest, brightest = _extremes(cv2.transform(smooth, np.diag(glass.max() / glass)))
    # Padding and unscanned areas are pure white, which would look tinted against tinted glass.
    coloured = (brightest - darkest >= _MIN_CHROMA) & (_chroma(smooth) >= _MIN_CHROMA // 2)
    stained = (coloured & (brightest >= _BLACK_BELOW)).astype(np.uint8)
    gap = max(3, round(_WIDEST_CLOSED_GAP / mpp) | 1)
    return np.asarray(cv2.morphologyEx(stained, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8)) > 0)


def _extremes(picture: cv2.typing.MatLike) -> tuple[Pixels, Pixels]:
    red, green, blue = cv2.split(picture)
    return np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)


def _chroma(picture: Pixels) -> Pixels:
    darkest, brightest = _extremes(picture)
    return brightest - darkest


def _glass_colour(picture: Pixels, mpp: MicronsPerPixel) -> Floats:
    """The colour of bright, featureless areas, or white where there are too few of them."""
    green = np.ascontiguousarray(picture[..., 1])
    reach = max(5, round(40 / mpp))
    variation = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((reach, reach), np.uint8))
    glass = (
        (variation <= _GLASS_MAX_VARIATION)
        & (green > _GLASS_ABOVE)
        & (green < 255)
        & (_chroma(picture) <= _GLASS_MAX_CHROMA)
    )
    if glass.mean() < _GLASS_MIN_SHARE:
        return np.full(3, 255.0)
    return np.asarray(np.median(picture[::2, ::2][glass[::2, ::2]], axis=0), np.float64)
