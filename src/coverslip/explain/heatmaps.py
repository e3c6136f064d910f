"""A slide's tile scores, drawn over the slide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from matplotlib import colormaps, font_manager
from PIL import Image, ImageDraw, ImageFont

from coverslip.features.bag import Layout
from coverslip.units import Floats, Pixels

PICTURE_SIDE = 1000
_OPACITY = 0.6
_MARGIN, _LEGEND_HEIGHT, _LEGEND_WIDTH = 16, 112, 640
# Attention is drawn on a log scale, from this many times below average to as many above.
_ATTENTION_RANGE = 8
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")


@dataclass(frozen=True)
class ColourScale:
    """One scale serves all of a method's slides, so that their colours can be compared."""

    evidence_limit: float | None
    """The evidence that gets the strongest colour, or None for attention."""

    @classmethod
    def for_evidence(cls, cohort_scores: Sequence[Floats]) -> Self:
        """Only the strongest twentieth of the cohort's tiles reach the ends."""
        sample = np.concatenate([scores[:: len(scores) // 500 + 1] for scores in cohort_scores])
        return cls(float(np.quantile(np.abs(sample), 0.95)) or 1.0)

    def positions(self, scores: Floats) -> Floats:
        """Where scores lie on the colour bar, from 0 to 1."""
        if self.evidence_limit:
            signed = scores / self.evidence_limit
        else:
            signed = np.log(np.maximum(scores, 1e-9)) / np.log(_ATTENTION_RANGE)
        return np.asarray(np.clip(signed, -1, 1) / 2 + 0.5)

    def colours(self, positions: Floats) -> Pixels:
        """Both colour maps suit colour-blind readers."""
        colour_map = colormaps["RdBu_r" if self.evidence_limit else "viridis"]
        return np.asarray(colour_map(0.05 + 0.9 * positions, bytes=True)[..., :3], np.uint8)

    def wording(self, subject: str) -> tuple[str, tuple[str, str, str]]:
        """What the colours show, and the labels of the bar's ends and middle."""
        if limit := self.evidence_limit:
            ends = (f"against (-{limit:.2g})", "neutral", f"for (+{limit:.2g})")
            return f"Evidence for {subject}, in log odds", ends
        ends = (f"1/{_ATTENTION_RANGE} of average", "average", f"{_ATTENTION_RANGE} times average")
        return "Attention: where the model looks, not what it concludes", ends


def overlay(thumbnail: Image.Image | None, layout: Layout, colours: Pixels) -> Image.Image:
    """Colour each tile. The slide is shown in grey, so that its stain does not pass for a score."""
    zoom = PICTURE_SIDE / max(layout.width, layout.height)
    size = (max(1, round(layout.width * zoom)), max(1, round(layout.height * zoom)))
    grey = thumbnail.convert("L").resize(size) if thumbnail else Image.new("L", size, "white")
    background = grey.convert("RGB")
    tinted = np.array(background)
    scale = np.array(size) / (layout.width, layout.height)
    starts = np.round(layout.coords * scale).astype(int)
    ends = np.maximum(np.round((layout.coords + layout.side) * scale).astype(int), starts + 1)
    for (left, top), (right, bottom), colour in zip(starts, ends, colours, strict=True):
        tinted[top:bottom, left:right] = colour
    return Image.blend(background, Image.fromarray(tinted), _OPACITY if thumbnail else 1)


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
        draw.text((_MARGIN, top + 24 * line), text, "black", _font_for(text))
    for step, (tick, anchor) in enumerate(zip(ticks, ("la", "ma", "ra"), strict=True)):
        draw.text(
            (_MARGIN + step * bar_width / 2, top + 72), tick, "black", _font_for(tick), anchor
        )
    return page


@cache
def _installed_fonts() -> list[tuple[frozenset[int], bytes]]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    paths = [font_manager.findfont(name) for name in _FONTS if name in installed]
    return [
        (frozenset(font_manager.get_font(path).get_charmap()), str(path).encode()) for path in paths
    ]


def _font_for(text: str) -> ImageFont.FreeTypeFont:
    """The first font that has the most of these characters."""
    _, path = max(_installed_fonts(), key=lambda font: len(font[0] & set(map(ord, text))))
    return ImageFont.truetype(path, 15)
