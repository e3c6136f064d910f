"""Giving each core a row and a column, on an array that is tilted, bent and full of gaps."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from coverslip.units import Floats, Integers, Mask

# A gap of one and a half steps parts two blocks, and holds no core. One of nearly two could.
_ROUND_UP_FROM = 0.7
# In steps, between where a core is and where its neighbours say that it should be.
_SURE_WITHIN = 0.33
_NEIGHBOURHOOD = 2.3
_MOST_TILT = np.radians(30)


@dataclass(frozen=True)
class Grid:
    """Rows and columns count from 0, at the top left."""

    places: Integers
    """(cores, 2): each one's row and column."""
    astray: Mask
    """Cores whose place is in doubt."""
    too_tilted: bool
    """Whether rows could as well be columns."""


def find_grid(centres: Floats) -> Grid:
    """Count steps from core to core along the surest links, so that bends do not add up."""
    if len(centres) < 2:
        return Grid(
            np.zeros((len(centres), 2), np.int64), np.zeros(len(centres), bool), too_tilted=False
        )
    steps, tilt = _steps_between(centres)
    lengths = np.linalg.norm(steps, axis=2)
    whole = np.sign(steps) * np.where(
        np.abs(steps) < 1, np.abs(steps).round(), np.floor(np.abs(steps) + 1 - _ROUND_UP_FROM)
    )
    misfit = np.abs(steps - whole).max(axis=2)
    tree = minimum_spanning_tree(
        lengths * (0.15 + misfit) + (whole == 0).all(axis=2) * (lengths > 0)
    )
    order, parents = breadth_first_order(tree, 0, directed=False)
    places = np.zeros((len(centres), 2), np.int64)
    astray = np.zeros(len(centres), bool)
    for core in order[1:]:
        places[core] = places[parents[core]] + whole[parents[core], core]
        astray[core] = _is_ambiguous(steps[parents[core], core])

    clashes = (places[None] - places[:, None] != whole).any(axis=2)
    sure = (lengths > 0) & (lengths < _NEIGHBOURHOOD) & (misfit < _SURE_WITHIN)
    astray |= (clashes & sure).sum(axis=1) > sure.sum(axis=1) / 4
    _, cell, sharing = np.unique(places, axis=0, return_inverse=True, return_counts=True)
    astray |= (sharing[cell] > 1) | _alone_at_an_edge(places)
    return Grid((places - places.min(axis=0))[:, ::-1], astray, too_tilted=abs(tilt) > _MOST_TILT)


def _is_ambiguous(link: Floats) -> bool:
    """Along its length a link may cross the gap between two blocks, but not sideways."""
    sideways, along = np.sort(np.abs(link))
    return bool(
        abs(sideways - round(sideways)) > _SURE_WITHIN
        or (along > 1 and abs(along % 1 - _ROUND_UP_FROM) < 0.07)
    )


def _alone_at_an_edge(places: Integers) -> Mask:
    """If such a core is only dirt, every other core's number is off by one."""
    alone = np.zeros(len(places), bool)
    for lines in places.T:
        _, line, counts = np.unique(lines, return_inverse=True, return_counts=True)
        alone |= np.isin(line, [0, len(counts) - 1]) & (counts[line] == 1) & (np.median(counts) > 3)
    return alone


def _steps_between(centres: Floats) -> tuple[Floats, float]:
    """From each core to each other, across and down, in units of the array's own spacing."""
    points = centres @ [1, 1j]
    links = points[None] - points[:, None]
    lengths = np.where(links == 0, np.inf, np.abs(links))
    nearest = np.median(lengths.min(axis=1))
    # Four times an angle is the same for all four directions of a grid.
    tilt = float(np.angle(np.exp(4j * np.angle(links[lengths < 1.25 * nearest])).sum()) / 4)
    upright = links * np.exp(-1j * tilt)
    axes = [_usual_link(upright / turn, nearest) * turn for turn in (1, 1j)]
    basis = np.array([[axis.real, axis.imag] for axis in axes])
    return np.stack([upright.real, upright.imag], axis=2) @ np.linalg.inv(basis), tilt


def _usual_link(links: np.ndarray, nearest: float) -> complex:
    """From a core to the next on its right. Rows and columns need not be square to each other."""
    ahead = np.where(
        (links.real > nearest / 2) & (np.abs(links.imag) < 0.4 * nearest), links.real, np.inf
    )
    cores = np.flatnonzero(np.isfinite(ahead.min(axis=1)))
    if not len(cores):
        return complex(nearest)
    nexts = links[cores, ahead[cores].argmin(axis=1)]
    single = nexts[nexts.real < 1.3 * np.quantile(nexts.real, 0.25, method="lower")]
    return complex(np.median(single.real), np.median(single.imag))
