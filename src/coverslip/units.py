"""Units and array types. Microns, level-0 pixels and tile pixels never mix unnoticed."""

from os import PathLike
from typing import Any, NewType, TypeAlias

import numpy as np
from numpy.typing import NDArray

Microns = NewType("Microns", float)
MicronsPerPixel = NewType("MicronsPerPixel", float)
SlidePixels = NewType("SlidePixels", int)
"""Pixels of a slide's full-resolution level, level 0."""
TilePixels = NewType("TilePixels", int)
"""Pixels of a tile after resampling."""

Pixels: TypeAlias = NDArray[np.uint8]
"""RGB, shaped (height, width, 3) or (tiles, height, width, 3)."""
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
AnyPath: TypeAlias = str | PathLike[str]
