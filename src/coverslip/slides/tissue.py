"""Telling tissue from glass on a small picture of a slide.

Tissue is whatever has more colour than this slide's glass. The threshold is fixed and low, not
Otsu's: Otsu always splits a picture in two, so it drops pale tissue beside dark tissue and half of
an image that has no glass.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil

import cv2
import numpy as np

from coverslip.errors import SlideError
from coverslip.slides.focus import blur_mask
from coverslip.slides.ink import edge_mask, ink_mask
from coverslip.slides.slide import Slide
from coverslip.units import Floats, Mask, Microns, MicronsPerPixel, Pixels

INK, EDGE, BLUR = "ink", "coverslip edge", "blur"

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
    artefacts: Mapping[str, Mask] = field(default_factory=dict)
    """By kind, what would pass for tissue and is not in `mask`."""
    sharpness: float | None = None


def map_tissue(slide: Slide, mpp: MicronsPerPixel, *, keep_artefacts: bool = False) -> TissueMap:
    """Find the tissue of a slide. The result is the same for every tiling."""
    longest = max(slide.width, slide.height)
    least, most = _OVERVIEW_SIDES
    downsample = max(1, min(round(_OVERVIEW_MPP / mpp), longest // least), ceil(longest / most))
    overview, coarse = slide.overview(downsample), MicronsPerPixel(mpp * downsample)
    _refuse_dark_field(overview[::4, ::4])
    balanced, mask = _find_stain(overview, coarse)
    if keep_artefacts:
        return TissueMap(overview, mask, downsample)
    artefacts = {} if _is_grey(overview) else {INK: ink_mask(balanced, mask, coarse)}
    artefacts[EDGE] = edge_mask(mask & ~artefacts.get(INK, np.False_), coarse)
    for found in artefacts.values():
        mask = mask & ~found
    artefacts[BLUR], sharpness = blur_mask(slide, mpp, mask, downsample)
    return TissueMap(overview, mask & ~artefacts[BLUR], downsample, artefacts, sharpness)


def _refuse_dark_field(picture: Pixels) -> None:
    """Unscanned areas are black too, but then the rest lets some of every colour through."""
    darkest, brightest = _extremes(picture)
    lit = brightest >= _BLACK_BELOW
    glows = lit.any() and (_is_grey(picture) or np.median(darkest[lit]) < _BLACK_BELOW)
    if glows and lit.mean() < 0.5:
        raise SlideError(
            "It is bright on black, as a fluorescence image is, and only brightfield is read. If "
            "it is H&E, export it as one RGB image."
        )


def _is_grey(picture: Pixels) -> bool:
    return bool(_chroma(picture[::4, ::4]).max() <= 2)


def tissue_mask(picture: Pixels, mpp: MicronsPerPixel) -> Mask:
    """Which pixels show tissue. White, grey, tinted and black backgrounds do not."""
    return _find_stain(picture, mpp)[1]


def _find_stain(picture: Pixels, mpp: MicronsPerPixel) -> tuple[Pixels, Mask]:
    """The picture, smoothed and with neutral glass, and what is stained in it."""
    smooth = np.asarray(cv2.blur(picture, (3, 3)), np.uint8)
    glass = _glass_colour(smooth, mpp)
    balanced = np.asarray(cv2.transform(smooth, np.diag(glass.max() / glass)), np.uint8)
    darkest, brightest = _extremes(balanced)
    # Padding and unscanned areas are pure white, which would look tinted against tinted glass.
    coloured = (brightest - darkest >= _MIN_CHROMA) & (_chroma(smooth) >= _MIN_CHROMA // 2)
    if _is_grey(picture) and np.ptp(brightest) >= _MIN_CHROMA:
        coloured = brightest <= glass.max() - _MIN_CHROMA
    stained = (coloured & (brightest >= _BLACK_BELOW)).astype(np.uint8)
    gap = max(3, round(_WIDEST_CLOSED_GAP / mpp) | 1)
    closed = cv2.morphologyEx(stained, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
    return balanced, np.asarray(closed > 0)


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
