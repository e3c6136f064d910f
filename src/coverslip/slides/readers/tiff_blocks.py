"""One level of a TIFF as a grid of blocks, each of which decodes by itself."""

from collections.abc import Callable
from math import ceil, gcd
from typing import Any, TypeAlias

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffPage

from coverslip.errors import SlideError
from coverslip.slides.readers.samples import as_rgb, depth_of, reduced
from coverslip.slides.readers.tiff_layout import Planes
from coverslip.slides.slide import BACKGROUND, damaged
from coverslip.units import Pixels

ReadBytes: TypeAlias = Callable[[int, int], bytes]
"""From an offset and a length."""

MAX_BLOCK_PIXELS = 500_000_000
# Sides that divide by this can be reduced block by block.
_MULTIPLE = 8
_BLOCKS_SAMPLED_FOR_DEPTH = 32
_START_OF_IMAGE = b"\xff\xd8"
# Aperio stores RGB without saying so in the stream, where a decoder would assume YCbCr.
_ADOBE_RGB_MARKER = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"


class Blocks:
    """A block is a stored tile, or a few stored strips."""

    def __init__(self, planes: Planes, read: ReadBytes) -> None:
        self._planes, self._read, page = planes, read, planes[0]
        # Uncompressed rows can be read from anywhere, however long their strip.
        self._plain = not page.is_tiled and all(plane.is_final for plane in planes)
        self.width = page.tilewidth or page.imagewidth
        self._rows = page.tilelength or (_MULTIPLE if self._plain else page.rowsperstrip)
        self._stacked = 1 if page.is_tiled else _MULTIPLE // gcd(self._rows, _MULTIPLE)
        self.height = self._rows * self._stacked
        self.across = ceil(page.imagewidth / self.width)
        self._down = ceil(page.imagelength / self._rows)
        self._separate = page.planarconfig == PLANARCONFIG.SEPARATE
        self._check()
        self._jpeg_header = _jpeg_header(page) if len(planes) == 1 else None
        for plane in planes:
            plane.init_decode()

    def _check(self) -> None:
        page = self._planes[0]
        if page.is_tiled and (self.width % _MULTIPLE or self.height % _MULTIPLE):
            raise damaged(f"tiles of {self.width} x {self.height} pixels")
        if self.width * min(self.height, page.tilelength or page.imagelength) > MAX_BLOCK_PIXELS:
            raise SlideError(
                f"It is compressed in pieces of over {MAX_BLOCK_PIXELS // 10**6} megapixels. "
                "Convert it to a tiled TIFF, for example with `vips tiffsave --tile --pyramid`."
            )
        parts = self.across * self._down * (page.samplesperpixel if self._separate else 1)
        for plane in self._planes:
            offsets, lengths = plane.dataoffsets, plane.databytecounts
            if not self._plain and not len(offsets) == len(lengths) == parts:
                raise damaged(f"it declares {parts:,} pieces, and lists {len(offsets):,}")
            end = offsets[0] + plane.nbytes if self._plain else np.add(offsets, lengths).max()
            if end > plane.parent.filehandle.size:
                raise SlideError("It is cut short. Copy it again, or wait for its copy to end.")

    def depth(self) -> int:
        """The bits in use, judged from blocks all over the level."""
        page = self._planes[0]
        if page.dtype == np.uint8:
            return 8
        spread = np.linspace(0, self.across * self._down - 1, _BLOCKS_SAMPLED_FOR_DEPTH, dtype=int)
        colours = slice(3 if page.samplesperpixel * len(self._planes) > 2 else 1)
        stored = (self._samples(index) for index in set(spread.tolist()))
        return depth_of(
            max((int(s[..., colours].max()) for s in stored if s is not None), default=0)
        )

    def decode(self, row: int, column: int, reduction: int, depth: int) -> Pixels:
        """A block, `reduction` times smaller. One at the image's edge may be cut short."""
        rows = range(row * self._stacked, min((row + 1) * self._stacked, self._down))
        indices = [number * self.across + column for number in rows]
        try:
            if self._jpeg_header:
                return self._scaled_jpeg(indices[0], reduction, self._jpeg_header)
            return reduced(np.concatenate([self._rgb(i, depth) for i in indices]), reduction)
        except (ValueError, RuntimeError, IndexError) as error:
            raise damaged(error) from error

    def _stream(self, page: TiffPage, index: int) -> bytes:
        """Empty where nothing was scanned."""
        offset, length = page.dataoffsets[index], page.databytecounts[index]
        return self._read(offset, length) if offset else b""

    def _scaled_jpeg(self, index: int, reduction: int, header: bytes) -> Pixels:
        """Libjpeg-turbo decodes at 1/2, 1/4 or 1/8, which skips most of its work."""
        height, width = self.height // reduction, self.width // reduction
        if not (stream := self._stream(self._planes[0], index)):
            return np.full((height, width, 3), BACKGROUND, np.uint8)
        stream = header + stream[len(_START_OF_IMAGE) :]
        if simplejpeg.decode_jpeg_header(stream)[:2] != (self.height, self.width):
            raise ValueError("a tile of the wrong size")
        tile = simplejpeg.decode_jpeg(stream, min_height=height, min_width=width, strict=True)
        return np.asarray(tile, np.uint8)

    def _rgb(self, index: int, depth: int) -> Pixels:
        page, samples = self._planes[0], self._samples(index)
        if samples is None:
            return np.full((self._rows, self.width, 3), BACKGROUND, np.uint8)
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            return as_rgb(page.colormap.T[samples[..., 0]], depth_of(int(page.colormap.max())))
        pixels = as_rgb(samples, depth, premultiplied=EXTRASAMPLE.ASSOCALPHA in page.extrasamples)
        return ~pixels if page.photometric == PHOTOMETRIC.MINISWHITE else pixels

    def _samples(self, index: int) -> NDArray[Any] | None:
        """(rows, columns, samples), as stored."""
        parts = []
        for page in self._planes:
            for plane in range(page.samplesperpixel if self._separate else 1):
                if self._plain:
                    parts.append(self._plain_rows(page, plane, index * self._rows))
                    continue
                number = plane * self.across * self._down + index
                if not (stream := self._stream(page, number)):
                    return None
                decoded = page.decode(stream, number, jpegtables=page.jpegtables)[0]
                parts.append(np.asarray(decoded)[0])
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)

    def _plain_rows(self, page: TiffPage, plane: int, top: int) -> NDArray[Any]:
        kind = np.dtype(page.dtype).newbyteorder(page.parent.byteorder)
        row_bytes = self.width * kind.itemsize * (1 if self._separate else page.samplesperpixel)
        rows = min(self._rows, page.imagelength - top)
        start = page.dataoffsets[0] + (plane * page.imagelength + top) * row_bytes
        stored = np.frombuffer(self._read(start, rows * row_bytes), kind)
        return stored.reshape(rows, self.width, -1).astype(page.dtype, copy=False)


def _jpeg_header(page: TiffPage) -> bytes | None:
    """What makes each tile a complete JPEG, if the tiles are plain colour JPEG."""
    if not (
        page.is_tiled
        and page.compression == COMPRESSION.JPEG
        and page.photometric in {PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR}
        and page.planarconfig == PLANARCONFIG.CONTIG
        and (page.samplesperpixel, page.bitspersample) == (3, 8)
    ):
        return None
    is_rgb = page.photometric == PHOTOMETRIC.RGB
    return _START_OF_IMAGE + (_ADOBE_RGB_MARKER if is_rgb else b"") + (page.jpegtables or b"")[2:-2]
