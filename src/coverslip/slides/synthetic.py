"""Drawn slides, saved as a scanner would save them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import tifffile

from coverslip.files import atomic
from coverslip.slides.drawing import Nuclei, Stain, draw_tissue, smooth_noise
from coverslip.units import Mask, Pixels

_STORED_TILE = 256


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
    """Save a pyramidal TIFF of JPEG tiles, each level a quarter as wide as the one before."""
    with atomic(path) as draft, tifffile.TiffWriter(draft) as tiff:
        level, downsample = pixels, 1
        while downsample == 1 or min(level.shape[:2]) >= _STORED_TILE // 2:
            per_centimetre = 1e4 / (mpp * downsample) if mpp else 1
            tiff.write(
                level,
                tile=(_STORED_TILE, _STORED_TILE),
                compression="jpeg",
                compressionargs={"level": 85},
                subfiletype=int(downsample > 1),
                resolution=(per_centimetre, per_centimetre),
                resolutionunit="CENTIMETER" if mpp else "NONE",
                description="Synthetic tissue drawn by coverslip",
                metadata=None,
            )
            smaller = cv2.resize(level, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
            level, downsample = np.asarray(smaller, np.uint8), downsample * 4
