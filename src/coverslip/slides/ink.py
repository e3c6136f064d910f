"""Finding pen marks and the edges of the coverslip, on a small picture of a slide.

Both dyes of H&E absorb green most. Green, light blue and black ink break that rule, or are far
darker than the slide's own tissue. Red and dark blue ink have the colours of blood and of packed
nuclei, so they count only where they have the shape of a stroke.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from coverslip.units import Mask, Microns, MicronsPerPixel, Pixels

# Hundredths of optical density, against white.
_DENSITY = np.round(-100 * np.log(np.arange(8, 264) / 263)).astype(np.int16)
# Of the least absorbed colour. Packed nuclei pass the first, and only specks of them the second.
_DIM_FROM, _BLACK_FROM = 85, 140
_UNSCANNED_FROM, _PLAINLY_RED = 225, 80

_LEAST_SLIDE, _FADING, _LIFTED_PEN = Microns(5000), Microns(600), Microns(200)
_SHORTEST_MARK, _NARROWEST_MARK = Microns(70), Microns(50)
_NARROWEST_RED, _NARROWEST_DARK, _WIDEST_STROKE = Microns(40), Microns(250), Microns(2500)
_LEAST_LENGTH_IN_WIDTHS, _MOST_UNEVENNESS, _LEAST_FILLED = 6, 0.4, 0.95
_SHORTEST_EDGE, _WIDEST_EDGE = Microns(3000), Microns(200)


def ink_mask(picture: Pixels, stained: Mask, mpp: MicronsPerPixel) -> Mask:
    """`picture` is smoothed and has neutral glass, and `stained` is all that has colour in it."""
    red, green, blue = (np.asarray(cv2.LUT(channel, _DENSITY)) for channel in cv2.split(picture))
    least, redness = np.minimum(red, blue), blue - red
    scanned = ~_unscanned(least >= _UNSCANNED_FROM)
    greenish = stained & (red - green > 4 + green // 10) & (red - np.minimum(green, blue) > 15)
    if not (usual := (stained & ~greenish & (redness < _PLAINLY_RED))[::4, ::4]).any():
        return greenish
    usual_least = np.median(least[::4, ::4][usual])
    usual_redness = np.quantile(redness[::4, ::4][usual], 0.7)
    dim = scanned & (least >= max(_DIM_FROM, usual_least + 45))
    reddish = (redness > max(35, usual_redness + 25)) & (5 * redness > 2 * (green - red))
    bluish = (redness < -60) & (5 * red > 4 * green)

    # A small picture of a whole slide may be given as if it were a small part of one.
    scale = MicronsPerPixel(max(mpp, _LEAST_SLIDE / max(stained.shape)))
    ink = _marks(greenish & scanned, scale) | _marks(dim & (least >= _BLACK_FROM), scale)
    ink |= _strokes(dim | bluish, _NARROWEST_DARK / mpp, mpp)
    ink |= _strokes(reddish, _NARROWEST_RED / scale, mpp)
    if not ink.any():
        return ink
    # Pens cross each other, and ink thins out towards the sides of a stroke.
    greyed = scanned & (least > usual_least + 20) & (3 * least > 2 * green)
    faint = _opened(dim | greyed | reddish | greenish, 3)
    for _ in range(round(_FADING / scale)):
        ink |= _near(ink) & faint
    touching = _morphed(ink, cv2.MORPH_DILATE, round(_LIFTED_PEN / scale) | 1)
    for where, piece in _pieces(_opened(reddish | bluish, 3), 0):
        if (touching[where] & piece).any():
            ink[where] |= piece
    return _near(_closed(ink, 7)) & scanned


def edge_mask(stained: Mask, mpp: MicronsPerPixel) -> Mask:
    """Lines that are longer, thinner and straighter than any tissue."""
    edges = np.zeros_like(stained)
    if max(stained.shape) * mpp < _SHORTEST_EDGE:
        return edges
    thick = _opened(stained, max(3, round(_WIDEST_EDGE / mpp) | 1))
    for where, line in _pieces(stained & ~thick, _SHORTEST_EDGE / mpp):
        _, sides, _ = cv2.minAreaRect(cv2.findNonZero(line.view(np.uint8)))
        if min(sides) * mpp <= _WIDEST_EDGE:
            edges[where] |= line
    return edges


def _unscanned(black: Mask) -> Mask:
    """Black that reaches the picture's border."""
    unscanned, inner = np.zeros_like(black), np.zeros_like(black)
    inner[1:-1, 1:-1] = True
    for where, piece in _pieces(black, 0):
        if (piece & ~inner[where]).any():
            unscanned[where] |= piece
    return _morphed(unscanned, cv2.MORPH_DILATE, 5)


def _marks(mask: Mask, mpp: MicronsPerPixel) -> Mask:
    """The parts that are too large to be a cell or a clump of them."""
    marks, solid = np.zeros_like(mask), _opened(mask, max(3, int(_NARROWEST_MARK / mpp - 1) | 1))
    for where, piece in _pieces(solid, _SHORTEST_MARK / mpp):
        marks[where] |= piece
    return marks


def _strokes(mask: Mask, narrowest: float, mpp: MicronsPerPixel) -> Mask:
    """The parts that are long, and of a pen's even width. `narrowest` is in pixels."""
    strokes, solid = np.zeros_like(mask), _opened(_closed(_opened(mask, 3), 5), 5)
    for where, piece in _pieces(solid, _LEAST_LENGTH_IN_WIDTHS * narrowest / 2):
        depth = cv2.distanceTransform(np.pad(piece, 1).view(np.uint8), cv2.DIST_L2, 3)
        ridge = depth[(depth > 1) & (depth >= cv2.dilate(depth, np.ones((3, 3))) - 0.3)]
        width = 2 * float(np.median(ridge))
        if (
            narrowest <= width <= _WIDEST_STROKE / mpp
            and piece.sum() >= _LEAST_LENGTH_IN_WIDTHS * width**2
            and mask[where][piece].mean() >= _LEAST_FILLED
            and ridge.std() <= _MOST_UNEVENNESS * ridge.mean()
        ):
            strokes[where] |= piece
    return strokes


def _pieces(mask: Mask, shortest: float) -> Iterator[tuple[tuple[slice, slice], Mask]]:
    """Each connected part that reaches so far, and where it lies."""
    if not mask.any():
        return
    _, labels, facts, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    for label in 1 + np.flatnonzero(facts[1:, 2:4].max(axis=1) >= shortest):
        left, top, width, height, _ = facts[label]
        where = (slice(top, top + height), slice(left, left + width))
        yield where, labels[where] == label


def _morphed(mask: Mask, step: int, side: int) -> NDArray[np.bool_]:
    square = np.ones((side, side), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), step, square)).view(np.bool_)


def _opened(mask: Mask, side: int) -> Mask:
    return _morphed(mask, cv2.MORPH_OPEN, side)


def _closed(mask: Mask, side: int) -> Mask:
    return _morphed(mask, cv2.MORPH_CLOSE, side)


def _near(mask: Mask) -> Mask:
    return _morphed(mask, cv2.MORPH_DILATE, 3)
