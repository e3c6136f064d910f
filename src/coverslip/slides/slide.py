"""What all readers share: choosing a level, padding at the edges, and the final resize."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from types import TracebackType
from typing import NamedTuple, Self

import cv2
import numpy as np

from coverslip.errors import SlideError
from coverslip.units import MicronsPerPixel, Pixels, SlidePixels

BACKGROUND = 255
MAX_SIDE = 1_000_000

_REDUCTIONS = (1, 2, 4, 8)
# A level stated as 4.0001 must still serve a request for 4.
_DOWNSAMPLE_TOLERANCE = 1.01
_PIECE_SIDE = 2048
_SQUARE_PIXEL_TOLERANCE = 0.05


class Box(NamedTuple):
    """A rectangle, in the pixels of whichever level the context names."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True)
class Level:
    """One image of a pyramid."""

    width: int
    height: int
    downsample: float


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """The one resize that every picture of a slide goes through."""
    if pixels.shape[:2] == (height, width):
        return pixels
    shrinking = pixels.shape[1] >= width
    interpolation = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=interpolation), np.uint8)


@dataclass(frozen=True)
class Header:
    """What a slide's file says of itself."""

    levels: Sequence[Level]
    mpp: MicronsPerPixel | None = None
    mpp_source: str = ""
    """Where `mpp` is stated, for messages."""
    origin: tuple[int, int] = (0, 0)
    """Where the scanned area starts on the canvas. Positions here are always on the canvas."""
    striped: bool = False
    """Whether it is stored in bands of its whole width, which are best read from top to bottom."""


def square_mpp(across: float, down: float) -> MicronsPerPixel | None:
    """A stated resolution. Pixels that are far from square have none."""
    is_square = across > 0 and abs(down / across - 1) <= _SQUARE_PIXEL_TOLERANCE
    return MicronsPerPixel(across) if is_square else None


def damaged(error: object) -> SlideError:
    """For a part that cannot be decoded."""
    return SlideError(f"Part of it is damaged ({error}). Copy or scan it again.")


class Slide(ABC):
    """An open slide. Threads may read from it at the same time."""

    def __init__(self, header: Header) -> None:
        self.header, self.levels = header, header.levels
        self.width = SlidePixels(self.levels[0].width)
        self.height = SlidePixels(self.levels[0].height)
        if not all(0 < side <= MAX_SIDE for side in (self.width, self.height)):
            raise SlideError(
                f"It declares {self.width:,} x {self.height:,} pixels, and the limit is "
                f"{MAX_SIDE:,} a side. The file is probably damaged."
            )

    @abstractmethod
    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        """Read a box that lies within `level`, both shrunk `reduction` times."""

    @abstractmethod
    def close(self) -> None:
        """Release the file."""

    def __enter__(self) -> Self:
        """Use the slide in a block that closes it."""
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Close the slide."""
        self.close()

    def read(self, box: Box, width: int, height: int) -> Pixels:
        """Read a box of level-0 pixels at the given size, with background past the edges."""
        level, reduction = self._coarsest_source(box.width / width)
        source = self.levels[level]
        scale = source.downsample * reduction
        left, top = round(box.left / scale), round(box.top / scale)
        wanted = (max(1, round(box.height / scale)), max(1, round(box.width / scale)))
        inside = Box(
            max(0, left),
            max(0, top),
            min(left + wanted[1], ceil(source.width / reduction)) - max(0, left),
            min(top + wanted[0], ceil(source.height / reduction)) - max(0, top),
        )
        if (inside.height, inside.width) == wanted:
            whole = resize(self.read_reduced(level, reduction, inside), width, height)
            return np.ascontiguousarray(whole)
        pixels = np.full((*wanted, 3), BACKGROUND, np.uint8)
        if inside.width > 0 and inside.height > 0:
            part = pixels[inside.top - top :, inside.left - left :][: inside.height, : inside.width]
            part[:] = self.read_reduced(level, reduction, inside)
        return resize(pixels, width, height)

    def read_each(self, boxes: Sequence[Box], width: int, height: int) -> Pixels:
        """Read several boxes at one size."""
        return np.stack([self.read(box, width, height) for box in boxes])

    def overview(self, downsample: int) -> Pixels:
        """The whole slide, `downsample` times smaller, read in pieces to bound memory."""
        level, _ = self._coarsest_source(downsample)
        step = max(1, int(_PIECE_SIDE * self.levels[level].downsample / downsample))
        height, width = ceil(self.height / downsample), ceil(self.width / downsample)
        across, down = (width, max(8, step**2 // width)) if self.header.striped else (step, step)
        picture = np.empty((height, width, 3), np.uint8)
        for top in range(0, height, down):
            for left in range(0, width, across):
                piece = Box(left, top, min(across, width - left), min(down, height - top))
                box = Box(*(length * downsample for length in piece))
                picture[top : top + down, left : left + across] = self.read_each(
                    [box], piece.width, piece.height
                )[0]
        return picture

    def _coarsest_source(self, downsample: float) -> tuple[int, int]:
        """The level and further reduction with the fewest pixels that still has enough."""
        limit = max(downsample, 1) * _DOWNSAMPLE_TOLERANCE
        level = max(i for i, level in enumerate(self.levels) if level.downsample <= limit)
        level_downsample = self.levels[level].downsample
        return level, max(r for r in _REDUCTIONS if level_downsample * r <= limit)
