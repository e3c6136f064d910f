"""Fonts for the captions of pictures, in whatever script a user writes."""

from functools import cache

from matplotlib import font_manager
from PIL import ImageFont

_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")


@cache
def _installed_fonts() -> list[tuple[frozenset[int], bytes]]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    paths = [font_manager.findfont(name) for name in _FONTS if name in installed]
    return [
        (frozenset(font_manager.get_font(path).get_charmap()), str(path).encode()) for path in paths
    ]


def font_for(text: str) -> ImageFont.FreeTypeFont:
    """The first font that has the most of these characters."""
    _, path = max(_installed_fonts(), key=lambda font: len(font[0] & set(map(ord, text))))
    return ImageFont.truetype(path, 15)
