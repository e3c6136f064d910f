"""Opening a slide in the readers' process, and settling its resolution."""

import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from coverslip.errors import SlideError
from coverslip.isolation import Isolation
from coverslip.slides.slide import Box, Header, Slide
from coverslip.units import MicronsPerPixel, Pixels

FINEST_MPP, COARSEST_MPP = 0.05, 10.0

# These are used in the readers' process.
_opened: dict[str, Slide] = {}
_opening: dict[str, threading.Lock] = {}


class _IsolatedSlide(Slide):
    """Stands for a slide that another process has open, and opens it again in any new one."""

    def __init__(self, path: Path) -> None:
        self._isolation, self._handle = Isolation(), (uuid.uuid4().hex, path.absolute())
        try:
            super().__init__(self._isolation.call(_header, *self._handle))
        except BaseException:
            self._isolation.close()
            raise

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        return self._isolation.call(_read, *self._handle, "read_reduced", level, reduction, box)

    def read_each(self, boxes: Sequence[Box], width: int, height: int) -> Pixels:
        return self._isolation.call(_read, *self._handle, "read_each", boxes, width, height)

    def close(self) -> None:
        with suppress(SlideError):
            self._isolation.call(_close, self._handle[0])
        self._isolation.close()


def _slide(key: str, path: Path) -> Slide:
    from coverslip.slides.readers.choice import open_here

    with _opening.setdefault(key, threading.Lock()):
        if key not in _opened:
            _opened[key] = open_here(path)
    return _opened[key]


def _header(key: str, path: Path) -> Header:
    return _slide(key, path).header


def _read(key: str, path: Path, method: str, *arguments: Any) -> Pixels:  # noqa: ANN401
    pixels: Pixels = getattr(_slide(key, path), method)(*arguments)
    return pixels


def _close(key: str) -> None:
    _opening.pop(key, None)
    if slide := _opened.pop(key, None):
        slide.close()


def open_slide(path: Path) -> Slide:
    """A slide whose every fault, even a crash or a hang of its reader, is a `SlideError`."""
    return _IsolatedSlide(path)


def resolution(header: Header, *, listed: float | None, fallback: float | None) -> MicronsPerPixel:
    """The table's value for this slide, else the slide's own if plausible, else `--mpp`."""
    stated = header.mpp
    plausible = stated if stated and FINEST_MPP <= stated <= COARSEST_MPP else None
    if mpp := listed or plausible or fallback:
        return MicronsPerPixel(mpp)
    cause = "It states no usable resolution."
    if stated:
        cause = (
            f"Its {header.mpp_source} states {stated:.4g} microns per pixel, which no scanner "
            "gives."
        )
    raise SlideError(
        f"{cause} Give the microns per pixel with --mpp (20x is 0.5, 40x is 0.25), or in an "
        "'mpp' column of the table."
    )
