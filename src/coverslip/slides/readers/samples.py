"""From stored samples, whatever their depth and number, to RGB of eight bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from coverslip.slides.slide import BACKGROUND
from coverslip.units import Pixels

_USUAL_DEPTHS = (8, 10, 12, 14, 16)


def depth_of(brightest: int) -> int:
    """The bits that are in use. Cameras fill only some of 16, and glass comes near their top."""
    return next(bits for bits in _USUAL_DEPTHS if brightest < 1 << bits)


def as_rgb(samples: NDArray[Any], depth: int = 8, *, premultiplied: bool = False) -> Pixels:
    """`samples` are (height, width, 1 to 4): grey or colour, and then any opacity."""
    opacity = None
    if samples.shape[2] in {2, 4}:
        samples, opacity = samples[..., :-1], samples[..., -1:] / np.iinfo(samples.dtype).max
    if samples.dtype != np.uint8:
        samples = np.minimum(samples >> (depth - 8), 255)
    if opacity is not None:
        samples = np.rint(samples * (1 if premultiplied else opacity) + BACKGROUND * (1 - opacity))
    return np.ascontiguousarray(np.broadcast_to(samples, (*samples.shape[:2], 3)), np.uint8)


def reduced(pixels: Pixels, reduction: int) -> Pixels:
    """The mean of each square of pixels."""
    return pixels if reduction == 1 else np.asarray(Image.fromarray(pixels).reduce(reduction))
