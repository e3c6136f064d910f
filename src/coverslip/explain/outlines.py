"""Drawing annotations on a picture of a slide."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from coverslip.explain.fonts import font_for
from coverslip.units import Floats

Outlines: TypeAlias = Mapping[str, Sequence[Floats]]
"""Each class's closed lines, in level-0 pixels."""


def draw_outlines(picture: Image.Image, outlines: Outlines, scale: Floats | float) -> None:
    """Black on white, which shows on any colour, with each class's name at its longest line."""
    draw = ImageDraw.Draw(picture)
    for name, lines in outlines.items():
        for colour, width in (("white", 4), ("black", 2)):
            for line in lines:
                draw.line((line * scale).ravel().tolist(), colour, width, joint="curve")
        longest = max(lines, key=lambda line: np.ptp(line, axis=0).sum()) * scale
        x, y = longest[longest[:, 1].argmin()] + 5
        draw.text((x, y), name, "black", font_for(name), stroke_width=2, stroke_fill="white")
