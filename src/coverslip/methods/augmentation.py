"""Random changes to a training tile that leave its label true."""

from collections.abc import Collection
from typing import Literal, TypeAlias

import numpy as np

from coverslip.slides.slide import resize
from coverslip.units import Pixels

Change: TypeAlias = Literal["zoom", "flip", "rotate", "erase"]
_MOST_ZOOM = 1.25
_ERASED_SHARES = (0.02, 0.25)


def augmented(
    tile: Pixels, changes: Collection[Change], side: int, rng: np.random.Generator
) -> Pixels:
    """A view of a square tile, `side` pixels wide. Turns are right angles, which add no corners."""
    if "zoom" in changes:
        margin = round(len(tile) * (1 - 1 / rng.uniform(1, _MOST_ZOOM)) / 2)
        tile = tile[margin : len(tile) - margin, margin : len(tile) - margin]
    view = resize(tile, side, side)
    if "flip" in changes:
        view = view[:: rng.choice((1, -1)), :: rng.choice((1, -1))]
    if "rotate" in changes:
        view = np.rot90(view, int(rng.integers(4)))
    if "erase" in changes and rng.random() < 0.5:
        area, stretch = side**2 * rng.uniform(*_ERASED_SHARES), 3 ** rng.uniform(-1, 1)
        height, width = round((area * stretch) ** 0.5), round((area / stretch) ** 0.5)
        top, left = rng.integers(0, (side - height + 1, side - width + 1))
        view = view.copy()
        view[top : top + height, left : left + width] = view.mean(axis=(0, 1))
    return view
