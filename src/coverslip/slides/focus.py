"""Finding the parts of a slide that the scanner did not bring into focus."""

from math import floor, log2

import cv2
import numpy as np

from coverslip.slides.slide import Box, Slide
from coverslip.units import Floats, Mask, MicronsPerPixel, Pixels

_COARSEST_MPP = 2.2
_CELL, _CELLS_IN_A_PIECE = 64, 4
_LEAST_TISSUE, _FEWEST_CELLS = 0.25, 16
# Of the sharpness of the slide's better parts. Kinds of tissue differ by less.
_BLURRED_BELOW = 0.5


def blur_mask(
    slide: Slide, mpp: MicronsPerPixel, tissue: Mask, downsample: int
) -> tuple[Mask, float | None]:
    """Which of `tissue` is far less sharp than the rest, and the slide's usual sharpness."""
    shrink = 2 ** max(0, floor(log2(_COARSEST_MPP / mpp)))
    cell = _CELL * shrink / downsample
    rows, columns = ((np.arange(length) / cell).astype(np.intp) for length in tissue.shape)
    covered = cv2.resize(
        tissue.view(np.uint8) * np.uint8(255),
        (columns[-1] + 1, rows[-1] + 1),
        interpolation=cv2.INTER_AREA,
    )
    wanted = covered >= 255 * _LEAST_TISSUE
    if mpp > _COARSEST_MPP or wanted.sum() < _FEWEST_CELLS:
        return np.zeros_like(tissue), None
    sharpness = _measure(slide, wanted, shrink)
    soft = wanted & (sharpness < _BLURRED_BELOW * np.quantile(sharpness[wanted], 0.75))
    # A scanner loses focus over whole fields, so one soft cell among sharp ones is only smooth.
    around = (cv2.blur(cells.astype(np.float32), (3, 3)) for cells in (soft, wanted))
    soft &= np.asarray(next(around) >= 0.4 * next(around))
    return tissue & soft[rows][:, columns], float(np.median(sharpness[wanted]))


def _measure(slide: Slide, wanted: Mask, shrink: int) -> Floats:
    count, side = _CELLS_IN_A_PIECE, _CELLS_IN_A_PIECE * _CELL
    sharpness = np.zeros(np.add(wanted.shape, count))
    pieces = np.unique(np.argwhere(wanted) // count, axis=0).tolist()
    for start in range(0, len(pieces), 16):
        some, reach = pieces[start : start + 16], side * shrink
        boxes = [Box(column * reach, row * reach, reach, reach) for row, column in some]
        for (row, column), picture in zip(some, slide.read_each(boxes, side, side), strict=True):
            sharpness[row * count :, column * count :][:count, :count] = _sharpness(picture)
    return sharpness[: wanted.shape[0], : wanted.shape[1]]


def _sharpness(picture: Pixels) -> Floats:
    """Each cell's finest detail over its coarser detail, which paleness does not change."""
    green = picture[..., 1].astype(np.float32)
    softer = cv2.GaussianBlur(green, (3, 3), 0)
    fine, coarse = (
        cv2.resize(detail, (_CELLS_IN_A_PIECE,) * 2, interpolation=cv2.INTER_AREA)
        for detail in (cv2.absdiff(green, softer), cv2.absdiff(softer, cv2.blur(softer, (5, 5))))
    )
    # Where there is no detail at all, the rounding of bytes would pass for it.
    return np.asarray(fine / (coarse + 0.5))
