"""TIFF in all its plain forms: tiled or striped, flat or pyramidal, OME or Aperio."""

import threading
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
import tifffile

from coverslip.errors import SlideError
from coverslip.slides.readers.tiff_blocks import Blocks
from coverslip.slides.readers.tiff_layout import find_levels, stated_resolution
from coverslip.slides.slide import Box, Header, Level, Slide
from coverslip.units import Pixels

# Enough for the blocks under one row of tiles, so that each is decoded once.
_CACHED_BYTES_OF_TILES, _CACHED_BYTES_OF_STRIPS = 24_000_000, 160_000_000
# Even blank tiles take some bytes each, so a large image cannot be a tiny file.
_MOST_PIXELS_TO_A_BYTE, _LARGE_IMAGE = 100_000, 100_000_000


class TiffReader(Slide):
    """Decodes each stored block once, at the size that is needed."""

    def __init__(self, path: Path, stated: Header | None = None) -> None:
        """`stated` is another reader's header, whose resolution then counts."""
        self._tiff = tifffile.TiffFile(path)
        self._lock = threading.Lock()
        self._cache: OrderedDict[tuple[int, ...], Future[Pixels]] = OrderedDict()
        self._cached_bytes = 0
        try:
            self._find_blocks(stated)
        except BaseException:
            self._tiff.close()
            raise

    def _find_blocks(self, stated: Header | None) -> None:
        stored = find_levels(self._tiff)
        base, size = stored[0][0], self._tiff.filehandle.size
        levels = [
            Level(
                page.imagewidth,
                page.imagelength,
                (base.imagewidth / page.imagewidth + base.imagelength / page.imagelength) / 2,
            )
            for page, *_ in stored
        ]
        header = stated or Header(levels, *stated_resolution(self._tiff, base))
        super().__init__(replace(header, levels=levels, striped=not base.is_tiled))
        if self.width * self.height > max(_LARGE_IMAGE, _MOST_PIXELS_TO_A_BYTE * size):
            raise SlideError(
                f"It declares {self.width:,} x {self.height:,} pixels in only {size:,} bytes, so "
                "it is damaged. Copy it again."
            )
        self._blocks = [Blocks(planes, self._read) for planes in stored]
        self._depth = self._blocks[-1].depth()
        self._room = _CACHED_BYTES_OF_TILES if base.is_tiled else _CACHED_BYTES_OF_STRIPS

    def _read(self, offset: int, length: int) -> bytes:
        with self._lock:
            self._tiff.filehandle.seek(offset)
            return self._tiff.filehandle.read(length)

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        """Join the parts of the blocks under the box."""
        blocks = self._blocks[level]
        width, height = ceil(blocks.width / reduction), blocks.height // reduction
        picture = np.empty((box.height, box.width, 3), np.uint8)
        for row in range(box.top // height, ceil((box.top + box.height) / height)):
            for column in range(box.left // width, ceil((box.left + box.width) / width)):
                top, left = row * height - box.top, column * width - box.left
                part = self._block(level, row, column, reduction)[
                    max(0, -top) : box.height - top, max(0, -left) : box.width - left
                ]
                picture[max(0, top) : top + height, max(0, left) : left + width] = part
        return picture

    def _block(self, level: int, row: int, column: int, reduction: int) -> Pixels:
        """A thread that needs a block that another is decoding waits for it."""
        key, blocks, new = (level, row, column, reduction), self._blocks[level], Future[Pixels]()
        with self._lock:
            block = self._cache.setdefault(key, new)
            self._cache.move_to_end(key)
            self._cached_bytes += self._bytes_of(key) if block is new else 0
            while self._cached_bytes > self._room and len(self._cache) > 1:
                self._cached_bytes -= self._bytes_of(self._cache.popitem(last=False)[0])
        if block is new:
            try:
                new.set_result(blocks.decode(row, column, reduction, self._depth))
            except Exception as error:
                new.set_exception(error)
        return block.result()

    def _bytes_of(self, key: tuple[int, ...]) -> int:
        blocks, reduction = self._blocks[key[0]], key[-1]
        return 3 * blocks.width * blocks.height // reduction**2

    def close(self) -> None:
        """Release the file and the decoded blocks."""
        self._cache.clear()
        self._tiff.close()
