"""The fast reader: a TIFF's JPEG tiles, decoded straight at the size that is needed."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Self

import numpy as np
import simplejpeg
import tifffile

from coverslip.errors import SlideError
from coverslip.slides.slide import BACKGROUND, Box, Level, Slide
from coverslip.units import Pixels

# Enough for the stored tiles under one row of a strip of the grid, so each is decoded once.
_CACHED_TILES = 128
_START_OF_IMAGE = b"\xff\xd8"
# Aperio stores RGB without saying so in the stream, where a decoder would assume YCbCr.
_ADOBE_RGB_MARKER = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"


@dataclass(frozen=True)
class _StoredLevel:
    """Where a level's tiles lie in the file, and what makes each a complete JPEG."""

    tile_width: int
    tile_height: int
    tiles_across: int
    offsets: tuple[int, ...]
    lengths: tuple[int, ...]
    header: bytes

    @classmethod
    def of(cls, page: tifffile.TiffPage) -> Self | None:
        """None unless the page is plain colour JPEG, in tiles that divide by eight."""
        if not (
            page.compression == tifffile.COMPRESSION.JPEG
            and page.photometric in {tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR}
            and page.planarconfig == tifffile.PLANARCONFIG.CONTIG
            and (page.samplesperpixel, page.bitspersample) == (3, 8)
            and page.tilewidth % 8 == page.tilelength % 8 == 0
        ):
            return None
        across = ceil(page.imagewidth / page.tilewidth)
        tiles = across * ceil(page.imagelength / page.tilelength)
        if not len(page.dataoffsets) == len(page.databytecounts) == tiles:
            return None
        colours = _ADOBE_RGB_MARKER if page.photometric == tifffile.PHOTOMETRIC.RGB else b""
        header = _START_OF_IMAGE + colours + (page.jpegtables or b"")[2:-2]
        return cls(
            page.tilewidth, page.tilelength, across, page.dataoffsets, page.databytecounts, header
        )


class JpegTiffReader(Slide):
    """Lets libjpeg-turbo decode at 1/2, 1/4 or 1/8, which skips most of its work."""

    def __init__(self, path: Path, layout: Slide, stored: list[_StoredLevel]) -> None:
        super().__init__(layout.levels, layout.stated_mpp)
        self._stored = stored
        self._file = path.open("rb", buffering=0)
        self._file_lock = threading.Lock()
        self._tile = lru_cache(_CACHED_TILES)(self._decode)

    @classmethod
    def open(cls, path: Path, layout: Slide) -> Self | None:
        """A reader with the levels of `layout`, or None if any is stored in another way."""
        try:
            with tifffile.TiffFile(path) as tiff:
                pages = [page.aspage() for page in tiff.pages]
                stored = [cls._stored_level(pages, level) for level in layout.levels]
        except tifffile.TiffFileError:
            return None
        usable = [level for level in stored if level]
        return cls(path, layout, usable) if len(usable) == len(stored) else None

    @staticmethod
    def _stored_level(pages: list[tifffile.TiffPage], level: Level) -> _StoredLevel | None:
        for page in pages:
            if page.is_tiled and (page.imagewidth, page.imagelength) == (level.width, level.height):
                return _StoredLevel.of(page)
        return None

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        """Join the stored tiles under the box."""
        stored = self._stored[level]
        width, height = stored.tile_width // reduction, stored.tile_height // reduction
        rows = range(box.top // height, ceil((box.top + box.height) / height))
        columns = range(box.left // width, ceil((box.left + box.width) / width))
        joined = np.empty((len(rows), height, len(columns), width, 3), np.uint8)
        for y, row in enumerate(rows):
            for x, column in enumerate(columns):
                joined[y, :, x] = self._tile(level, reduction, row * stored.tiles_across + column)
        top, left = box.top % height, box.left % width
        picture = joined.reshape(len(rows) * height, len(columns) * width, 3)
        return picture[top : top + box.height, left : left + box.width]

    def _decode(self, level: int, reduction: int, index: int) -> Pixels:
        stored = self._stored[level]
        shape = (stored.tile_height // reduction, stored.tile_width // reduction, 3)
        if not stored.offsets[index] or not stored.lengths[index]:
            return np.full(shape, BACKGROUND, np.uint8)
        with self._file_lock:
            self._file.seek(stored.offsets[index])
            stream = self._file.read(stored.lengths[index])
        try:
            tile = simplejpeg.decode_jpeg(
                stored.header + stream[2:], min_height=shape[0], min_width=shape[1], strict=True
            )
            return np.asarray(tile, np.uint8).reshape(shape)
        except ValueError as error:
            raise SlideError(f"Part of it is damaged ({error}). Copy or scan it again.") from error

    def close(self) -> None:
        """Release the file and the decoded tiles."""
        self._tile.cache_clear()
        self._file.close()
