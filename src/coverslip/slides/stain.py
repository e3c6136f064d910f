"""Stain normalisation. Each slide is fitted alone to a fixed reference, so none touches another."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import cv2
import numpy as np

from coverslip.errors import SlideError
from coverslip.units import Floats, Pixels

StainMethod: TypeAlias = Literal["none", "macenko", "reinhard"]
Correction: TypeAlias = Callable[[Pixels], Pixels]
"""Of one picture."""

_DENSITY = -np.log(np.arange(1, 257, dtype=np.float32) / 256)
# Haematoxylin and eosin, and their 99th percentiles, as most uses of Macenko's method have them.
_REFERENCE_DYES = np.array([[0.5626, 0.7201, 0.4062], [0.2159, 0.8012, 0.5581]])
_REFERENCE_AMOUNTS = np.array([1.9705, 1.0308])
# A typical H&E section in OpenCV's 8-bit CIELAB.
_REFERENCE_MEAN, _REFERENCE_DEVIATION = np.array([165, 153, 113]), np.array([38, 8, 7])

_FAINTEST_DENSITY = 0.15
_FEWEST_PIXELS = 1000
_LEAST_DEGREES_BETWEEN_DYES = 3


def fit_correction(method: StainMethod, tissue: Pixels) -> Correction:
    """From a slide's tissue pixels, (pixels, 3)."""
    if len(tissue) < _FEWEST_PIXELS:
        raise SlideError("It has too little tissue for its stain to be measured. Use --stain none.")
    return _macenko(tissue) if method == "macenko" else _reinhard(tissue)


def _macenko(tissue: Pixels) -> Correction:
    """Separate the two dyes, and mix them again in the reference's colours (ISBI, 2009)."""
    density = _DENSITY[tissue].astype(np.float64)
    dyes = _dyes(density[density.min(axis=1) >= _FAINTEST_DENSITY])
    unmix = np.linalg.pinv(dyes)
    amounts = np.quantile(density @ unmix, 0.99, axis=0)
    remix = -((unmix * _REFERENCE_AMOUNTS / amounts) @ _REFERENCE_DYES).T

    def correct(picture: Pixels) -> Pixels:
        light = cv2.exp(cv2.transform(cv2.LUT(picture, _DENSITY), remix))
        return np.asarray(cv2.convertScaleAbs(light, alpha=256, beta=-1), np.uint8)

    return correct


def _dyes(density: Floats) -> Floats:
    """The two extreme directions in the plane that the densities span, haematoxylin first."""
    if len(density) >= _FEWEST_PIXELS:
        plane = np.linalg.eigh(density.T @ density)[1][:, :-3:-1]
        plane[:, 0] = np.abs(plane[:, 0])
        along, across = (density @ plane).T
        ends = np.quantile(np.arctan2(across, along), [0.01, 0.99])
        if np.degrees(ends[1] - ends[0]) >= _LEAST_DEGREES_BETWEEN_DYES:
            dyes = np.column_stack([np.cos(ends), np.sin(ends)]) @ plane.T
            # Eosin lets red through.
            return np.asarray(dyes[np.argsort(-dyes[:, 0])])
    raise SlideError(
        "It is too pale, or too much of one colour, for two dyes to be found in it. Use --stain "
        "reinhard or --stain none."
    )


def _reinhard(tissue: Pixels) -> Correction:
    """Match the mean and deviation of each channel of CIELAB (Reinhard et al., 2001)."""
    colours = cv2.cvtColor(tissue[None], cv2.COLOR_RGB2LAB)[0].astype(np.float64)
    stretch = _REFERENCE_DEVIATION / colours.std(axis=0).clip(1)
    levels = (np.arange(256)[:, None] - colours.mean(axis=0)) * stretch + _REFERENCE_MEAN
    table = levels.round().clip(0, 255).astype(np.uint8)[None]

    def correct(picture: Pixels) -> Pixels:
        matched = cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_RGB2LAB), table)
        return np.asarray(cv2.cvtColor(matched, cv2.COLOR_LAB2RGB), np.uint8)

    return correct
