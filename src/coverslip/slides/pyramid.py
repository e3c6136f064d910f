"""Saving a picture as a slide."""

from pathlib import Path

import cv2
import numpy as np
import tifffile

from coverslip.files import atomic
from coverslip.units import Pixels

_STORED_TILE = 256


def save_pyramid(
    path: Path, pixels: Pixels, mpp: float | None, description: str, quality: int
) -> None:
    """Save a pyramidal TIFF of JPEG tiles, each level a quarter as wide as the one before."""
    with atomic(path) as draft, tifffile.TiffWriter(draft) as tiff:
        level, downsample = pixels, 1
        while downsample == 1 or min(level.shape[:2]) >= _STORED_TILE // 2:
            per_centimetre = 1e4 / (mpp * downsample) if mpp else 1
            tiff.write(
                level,
                tile=(_STORED_TILE, _STORED_TILE),
                compression="jpeg",
                compressionargs={"level": quality},
                subfiletype=int(downsample > 1),
                resolution=(per_centimetre, per_centimetre),
                resolutionunit="CENTIMETER" if mpp else "NONE",
                description=description,
                metadata=None,
            )
            smaller = cv2.resize(level, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
            level, downsample = np.asarray(smaller, np.uint8), downsample * 4
