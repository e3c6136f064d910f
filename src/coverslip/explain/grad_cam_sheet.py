"""A slide's top tiles, and under them what each tile network looked at."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw

from coverslip.explain.fonts import font_for
from coverslip.slides.slide import resize
from coverslip.units import Floats, Pixels

_SIDE, _GAP, _CAPTION, _COLUMNS = 200, 6, 26, 4


def grad_cam_sheet(title: str, tiles: Sequence[Pixels], maps: Mapping[str, Floats]) -> Image.Image:
    """A row of the tiles, then a row for each caption in `maps`, whose values are 0 to 1."""
    plain = [Image.fromarray(resize(tile, _SIDE, _SIDE)) for tile in tiles]
    rows = {title: plain} | {
        caption: [_tinted(*pair) for pair in zip(plain, of_tiles, strict=True)]
        for caption, of_tiles in maps.items()
    }
    pitch = _CAPTION + _SIDE
    sheet = Image.new("RGB", (_COLUMNS * (_SIDE + _GAP) + _GAP, len(rows) * pitch + _GAP), "white")
    for row, (caption, pictures) in enumerate(rows.items()):
        ImageDraw.Draw(sheet).text((_GAP, row * pitch + 4), caption, "black", font_for(caption))
        for column, picture in enumerate(pictures):
            sheet.paste(picture, (_GAP + column * (_SIDE + _GAP), row * pitch + _CAPTION))
    return sheet


def _tinted(tile: Image.Image, heat: Floats) -> Image.Image:
    smooth = Image.fromarray(heat.astype(np.float32)).resize(tile.size, Image.Resampling.BILINEAR)
    colours = colormaps["viridis"](np.asarray(smooth), bytes=True)[..., :3]
    return Image.blend(tile.convert("L").convert("RGB"), Image.fromarray(colours), 0.5)
