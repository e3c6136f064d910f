"""Large slides at 40x, tiled with squares of real tissue."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile

from coverslip.slides.grid import tile_grid
from coverslip.slides.opening import open_slide
from coverslip.slides.slide import Box, resize
from coverslip.slides.tissue import map_tissue

SQUARE, STORED, MPP = 2048, 256, 0.25
TILES_IN_A_SQUARE = 16


def tissue_squares(slides: Sequence[Path]) -> list[np.ndarray]:
    """From slides that were scanned at about 40x."""
    squares = []
    for path in slides:
        with open_slide(path) as slide:
            corners = tile_grid(map_tissue(slide, MPP), SQUARE, 0.97).coords.tolist()
            squares += [slide.read(Box(x, y, SQUARE, SQUARE), SQUARE, SQUARE) for x, y in corners]
    return squares[:8]


def write_mosaic(
    path: Path,
    squares: Sequence[np.ndarray],
    tissue: tuple[int, int],
    *,
    canvas: tuple[int, int] | None = None,
    downsamples: Sequence[int] = (1, 4, 8),
    jpeg2000: bool = False,
) -> Path:
    """`tissue` counts squares across and down, and `canvas` pixels. The rest is glass."""
    width, height = canvas or (SQUARE * tissue[0], SQUARE * tissue[1])
    glass = np.full((SQUARE, SQUARE, 3), 244, np.uint8)

    def encode(tile: np.ndarray) -> bytes:
        if jpeg2000:
            return bytes(imagecodecs.jpeg2k_encode(tile.copy(), level=40, codecformat="j2k"))
        return bytes(imagecodecs.jpeg8_encode(tile.copy(), level=80))

    def tiles(downsample: int) -> Iterator[bytes]:
        side, streams = SQUARE // downsample, {}
        small = [resize(square, side, side) for square in (*squares, glass)]
        starts = (range(0, length // downsample, STORED) for length in (height, width))
        for y, x in product(*starts):
            on_tissue = x // side < tissue[0] and y // side < tissue[1]
            key = ((x // side + 3 * (y // side)) % len(squares), y % side, x % side)
            number, top, left = key = key if on_tissue else (-1, 0, 0)
            if key not in streams:
                streams[key] = encode(small[number][top : top + STORED, left : left + STORED])
            yield streams[key]

    path.parent.mkdir(parents=True, exist_ok=True)
    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        for downsample in downsamples:
            tiff.write(
                tiles(downsample),
                shape=(height // downsample, width // downsample, 3),
                dtype=np.uint8,
                tile=(STORED, STORED),
                compression=33005 if jpeg2000 else "jpeg",
                description=f"Aperio mosaic|MPP = {MPP}",
                metadata=None,
            )
    return path


def write_strips(path: Path, square: np.ndarray, canvas: tuple[int, int]) -> Path:
    """A flat TIFF of strips, with two squares of tissue."""
    rows, (width, height) = 16, canvas

    def strips() -> Iterator[bytes]:
        band = np.full((rows, width, 3), 244, np.uint8)
        blank = bytes(imagecodecs.zstd_encode(band))
        for top in range(0, SQUARE, rows):
            band[:, :SQUARE] = band[:, -SQUARE:] = square[top : top + rows]
            yield bytes(imagecodecs.zstd_encode(band))
        yield from (blank for _ in range(SQUARE, height, rows))

    layout = {"shape": (height, width, 3), "dtype": np.uint8, "rowsperstrip": rows}
    tifffile.imwrite(path, strips(), compression="zstd", bigtiff=True, **layout)
    return path
