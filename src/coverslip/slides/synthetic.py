"""Drawn slides, saved as a scanner would save them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coverslip.slides.drawing import Nuclei, Stain, draw_tissue, smooth_noise
from coverslip.slides.pyramid import save_pyramid
from coverslip.units import Mask, Pixels


@dataclass(frozen=True)
class DrawnSlide:
    """A picture at 20x, and the truth about it."""

    pixels: Pixels
    tissue: Mask
    lesion: Mask


def draw_slide(
    rng: np.random.Generator,
    shape: tuple[int, int],
    lesion: Nuclei | None = None,
    *,
    lesion_share: float = 0.35,
    stain: Stain | None = None,
) -> DrawnSlide:
    """A piece of tissue on glass, with a share of it taken over by the nuclei of `lesion`."""
    height, width = shape
    rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    ragged = 0.09 * smooth_noise(rng, shape, height / 3) + 0.015 * smooth_noise(rng, shape, 40)
    tissue = np.hypot(rows, columns) + ragged < 0.87
    growth = smooth_noise(rng, shape, height / 2.5) + 0.1 * smooth_noise(rng, shape, 60)
    taken = tissue & (growth > np.quantile(growth[tissue][::97], 1 - lesion_share))
    if lesion is None:
        taken[:] = False
    populations = [(Nuclei(density=6, radius=4.2, elongation=2.2), tissue & ~taken)]
    populations += [(lesion, taken)] if lesion else []
    pixels = draw_tissue(rng, tissue, populations, stain or Stain.varied(rng, 0.3))
    return DrawnSlide(pixels, tissue, taken)


def write_pyramid(path: Path, pixels: Pixels, mpp: float | None = 0.5) -> None:
    """Save a drawn slide, which says what it is."""
    save_pyramid(path, pixels, mpp, "Synthetic tissue drawn by coverslip", quality=85)
