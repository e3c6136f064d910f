"""A slide's tile scores, drawn over the slide."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from coverslip.explain.colour_scale import ColourScale
from coverslip.explain.fonts import font_for
from coverslip.explain.outlines import Outlines, draw_outlines
from coverslip.features.layout import Layout
from coverslip.slides.slide import resize
from coverslip.units import Floats, Integers, Pixels

PICTURE_SIDE = 1000
_OPACITY = 0.6
_MARGIN, _LEGEND_HEIGHT, _LEGEND_WIDTH = 16, 112, 640


class Backdrop:
    """A slide in grey, so that its stain does not pass for a score, and where its tiles fall."""

    def __init__(self, thumbnail: Image.Image | None, layout: Layout) -> None:
        zoom = PICTURE_SIDE / max(layout.width, layout.height)
        size = (max(1, round(layout.width * zoom)), max(1, round(layout.height * zoom)))
        grey = np.asarray(thumbnail.convert("L") if thumbnail else Image.new("L", size, "white"))
        self._grey = np.asarray(cv2.cvtColor(resize(grey, *size), cv2.COLOR_GRAY2RGB), np.uint8)
        self._opacity = _OPACITY if thumbnail else 1
        self._layout, self._scale = layout, np.array(size) / (layout.width, layout.height)

    def overlay(self, colours: Pixels, outlines: Outlines) -> Image.Image:
        """The slide with a colour on each tile."""
        tinted, layout = self._grey.copy(), self._layout
        paint(tinted, layout.coords, layout.side, layout.step, self._scale, colours)
        blended = cv2.addWeighted(tinted, self._opacity, self._grey, 1 - self._opacity, 0)
        picture = Image.fromarray(blended)
        draw_outlines(picture, outlines, self._scale)
        return picture


def paint(
    canvas: Pixels, coords: Integers, side: int, step: int, scale: Floats | float, colours: Pixels
) -> None:
    """Fill each tile's box, rounding last. Tiles that overlap are each drawn over their middle."""
    drawn = min(side, step)
    corners = coords + (side - drawn) / 2
    starts = np.round(corners * scale).astype(int)
    lasts = np.maximum(np.round((corners + drawn) * scale).astype(int) - 1, starts)
    seen = ((lasts >= 0) & (starts < canvas.shape[1::-1])).all(axis=1)
    for box in zip(
        starts[seen].tolist(), lasts[seen].tolist(), colours[seen].tolist(), strict=True
    ):
        cv2.rectangle(canvas, *box, cv2.FILLED)


def with_legend(picture: Image.Image, title: str, scale: ColourScale, subject: str) -> Image.Image:
    """Put the title and a colour bar below the picture."""
    page = Image.new(
        "RGB", (max(picture.width, _LEGEND_WIDTH), picture.height + _LEGEND_HEIGHT), "white"
    )
    page.paste(picture)
    meaning, ticks = scale.wording(subject)
    bar_width, top = _LEGEND_WIDTH - 2 * _MARGIN, picture.height + 10
    bar = scale.colours(np.tile(np.linspace(0, 1, bar_width), (14, 1)))
    page.paste(Image.fromarray(bar), (_MARGIN, top + 54))
    draw = ImageDraw.Draw(page)
    for line, text in enumerate((title, meaning)):
        draw.text((_MARGIN, top + 24 * line), text, "black", font_for(text))
    for step, (tick, anchor) in enumerate(zip(ticks, ("la", "ma", "ra"), strict=True)):
        draw.text((_MARGIN + step * bar_width / 2, top + 72), tick, "black", font_for(tick), anchor)
    return page
