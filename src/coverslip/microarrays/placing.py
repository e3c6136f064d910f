"""Laying the cores that were found on a layout sheet."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from coverslip.microarrays.layout import Layout
from coverslip.units import Integers
from coverslip.wording import counted, listing

_TURNS = (0, 90, 180, 270)


def oriented(places: Integers, turn: int, *, mirror: bool) -> Integers:
    """Rows and columns from 0, once the scan is flipped left to right and turned clockwise."""
    places = places * (1, -1) if mirror else places
    for _ in range(turn // 90):
        places = places[:, ::-1] * (1, -1)
    return np.asarray(places - places.min(axis=0))


def on_sheet(places: Integers, layout: Layout) -> Integers | None:
    """The sheet's own rows and columns, if the cores span as many as it does."""
    lines = []
    for found, listed in zip(places.T, np.array(list(layout)).T, strict=True):
        (used, ranks), known = np.unique(found, return_inverse=True), np.unique(listed)
        # A gap between blocks may be a blank line on one side only.
        if len(used) == len(known):
            lines.append(known[ranks])
        elif np.ptp(used) == np.ptp(known):
            lines.append(found - used[0] + known[0])
        else:
            return None
    return np.column_stack(lines)


def doubts_about(places: Integers, layout: Layout) -> Iterator[str]:
    """Whatever suggests that the sheet does not lie on the cores as it seems to."""
    if (placed := on_sheet(places, layout)) is None:
        found, listed = (
            " by ".join(str(len(np.unique(lines))) for lines in of.T)
            for of in (places, np.array(list(layout)))
        )
        yield f"The cores fill {found} rows and columns, and the layout {listed}."
    elif unlisted := _unlisted(placed, layout):
        yield (
            f"The layout has no patient for {counted(len(unlisted), 'core')}, at row and column "
            f"{listing(unlisted, 4)}. The slide may lie another way round: see --turn and --mirror."
        )


def fits_otherwise(places: Integers, layout: Layout) -> bool:
    """Whether the cores would fit the sheet as well if the slide lay another way round."""
    others = (
        oriented(places, turn, mirror=m) for turn, m in product(_TURNS, (False, True)) if turn or m
    )
    placings = (on_sheet(other, layout) for other in others)
    return any(placed is not None and not _unlisted(placed, layout) for placed in placings)


def _unlisted(placed: Integers, layout: Layout) -> list[tuple[int, int]]:
    return sorted((row, column) for row, column in placed.tolist() if (row, column) not in layout)
