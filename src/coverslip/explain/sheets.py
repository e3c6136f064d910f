"""Rows of tiles under captions: a slide's top tiles, and what tile networks saw in them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw

from coverslip.explain.fonts import font_for
from coverslip.slides.slide import resize
from coverslip.units import Floats, Integers, Pixels

SHOWN_TILES = 8
_GAP, _CAPTION, _LEAST_WIDTH = 6, 26, 830
_GRAD_CAM_SIDE = 200


def both_ends(scores: Floats) -> tuple[Integers, Integers]:
    """The tiles with the highest scores and with the lowest, each from the most extreme on."""
    order, count = np.argsort(-scores, kind="stable"), min(SHOWN_TILES, (len(scores) + 1) // 2)
    return order[:count], order[count:][::-1][:count]


def sheet(rows: Mapping[str, Sequence[Pixels]]) -> Image.Image:
    """The tiles must be squares of one size."""
    side, columns = len(next(iter(rows.values()))[0]), max(map(len, rows.values()))
    pitch, width = _CAPTION + side, max(_LEAST_WIDTH, columns * (side + _GAP) + _GAP)
    page = Image.new("RGB", (width, len(rows) * pitch + _GAP), "white")
    for row, (caption, tiles) in enumerate(rows.items()):
        ImageDraw.Draw(page).text((_GAP, row * pitch + 4), caption, "black", font_for(caption))
        for column, tile in enumerate(tiles):
            page.paste(
                Image.fromarray(tile), (_GAP + column * (side + _GAP), row * pitch + _CAPTION)
            )
    return page


def grad_cam_sheet(title: str, tiles: Sequence[Pixels], maps: Mapping[str, Floats]) -> Image.Image:
    """A row of the tiles, then a row for each caption in `maps`, whose values are 0 to 1."""
    plain = [resize(tile, _GRAD_CAM_SIDE, _GRAD_CAM_SIDE) for tile in tiles]
    tinted = {
        caption: [_tinted(*pair) for pair in zip(plain, of_tiles, strict=True)]
        for caption, of_tiles in maps.items()
    }
    return sheet({title: plain} | tinted)


def _tinted(tile: Pixels, heat: Floats) -> Pixels:
    grey = Image.fromarray(tile).convert("L").convert("RGB")
    smooth = Image.fromarray(heat.astype(np.float32)).resize(grey.size, Image.Resampling.BILINEAR)
    colours = colormaps["viridis"](np.asarray(smooth), bytes=True)[..., :3]
    return np.asarray(Image.blend(grey, Image.fromarray(colours), 0.5))
