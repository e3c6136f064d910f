"""A core, the table of cores, and cutting one out of its slide."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from coverslip.cohort.numbers import numbers
from coverslip.cohort.tables import Row, read_table
from coverslip.errors import InputError, SlideError
from coverslip.files import write_csv
from coverslip.microarrays.layout import place_in
from coverslip.slides.slide import BACKGROUND, Box, Slide
from coverslip.units import Pixels

MAX_RADIUS = 12_000
_COLUMNS = ("slide", "core", "row", "column", "x", "y", "radius")
# Cores are neither quite round nor quite of one size.
_MARGIN = 1.2
_ROWS_AT_ONCE = 1024


class Core(NamedTuple):
    """Its centre and radius are in level-0 pixels. Rows and columns count from 1."""

    slide: str
    row: int
    column: int
    x: int
    y: int
    radius: int

    @property
    def name(self) -> str:
        """As a slide of its own."""
        return f"{self.slide}_r{self.row:02}_c{self.column:02}"


def write_cores(path: Path, cores: Sequence[Core]) -> None:
    """Write cores.csv."""
    write_csv(path, _COLUMNS, [(core.slide, core.name, *core[1:]) for core in cores])


def read_cores(path: Path, encoding: str) -> dict[str, list[Core]]:
    """A corrected cores.csv, by each slide's name in small letters."""
    table = read_table(path, _COLUMNS, encoding=encoding)
    slide, *others = (
        table.require(n, "--positions a table with") for n in ("slide", *_COLUMNS[4:])
    )
    cores = defaultdict(list)
    taken: dict[str, Row] = {}
    for row, x, y, radius in zip(table.rows, *(numbers(table, of) for of in others), strict=True):
        if x is None or y is None or not radius or radius < 1 or not row.text(slide):
            raise InputError(f"Row {row.number} of {path} needs a slide, x, y and a radius.")
        core = Core(row.text(slide), *place_in(table, row), round(x), round(y), round(radius))
        if (earlier := taken.setdefault(core.name.casefold(), row)) is row:
            cores[core.slide.casefold()].append(core)
        elif earlier.cells != row.cells:
            raise InputError(f"Rows {earlier.number} and {row.number} of {path} are in one place.")
    return dict(cores)


def cut_out(slide: Slide, core: Core, others: Sequence[Core]) -> Pixels:
    """All that is outside its circle, or nearer to another core, becomes background."""
    if core.radius > MAX_RADIUS or not (0 <= core.x < slide.width and 0 <= core.y < slide.height):
        raise SlideError(f"{core.name} is off the slide, or over {MAX_RADIUS:,} pixels in radius.")
    reach = round(_MARGIN * core.radius)
    left, top = max(0, core.x - reach), max(0, core.y - reach)
    width, height = core.x + reach - left, core.y + reach - top
    centre, own = np.array([core.x - left, core.y - top]), np.zeros((height, width), np.uint8)
    cv2.circle(own, centre.tolist(), reach, 1, cv2.FILLED)
    for other in others:
        away = np.array([other.x - core.x, other.y - core.y])
        if 0 < (distance := np.hypot(*away)) < 2 * reach:
            along, middle = 2 * reach * away / distance, centre + away / 2
            across = along[::-1] * (1, -1)
            theirs = middle + np.array([across, across + along, along - across, -across])
            cv2.fillConvexPoly(own, theirs.round().astype(np.int32), 0)
    pixels = np.full((height, width, 3), BACKGROUND, np.uint8)
    for start in range(0, height, _ROWS_AT_ONCE):
        rows = slice(start, min(height, start + _ROWS_AT_ONCE))
        band = Box(left, top + start, width, rows.stop - start)
        cv2.copyTo(slide.read(band, width, band.height), own[rows], pixels[rows])
    return pixels
