"""A microarray with its cores numbered, to be checked by eye."""

from collections.abc import Collection, Mapping, Sequence

from PIL import Image, ImageDraw

from coverslip.explain.fonts import font_for
from coverslip.microarrays.cores import Core
from coverslip.units import Pixels

_RADIUS, _LONGEST_SIDE = 42, 6000
_SURE, _IN_DOUBT = (0, 114, 178), (213, 94, 0)


def core_picture(
    overview: Pixels,
    downsample: int,
    cores: Sequence[Core],
    in_doubt: Collection[Core],
    patients: Mapping[tuple[int, int], str],
) -> Image.Image:
    """Each core has its row and column, and any patient. Those in doubt have an orange ring."""
    picture = Image.fromarray(overview)
    zoom = min(
        _RADIUS * downsample / max(core.radius for core in cores), _LONGEST_SIDE / max(picture.size)
    )
    picture = picture.resize((round(picture.width * zoom), round(picture.height * zoom)))
    draw, scale = ImageDraw.Draw(picture), zoom / downsample
    for core in cores:
        colour, width = (_IN_DOUBT, 6) if core in in_doubt else (_SURE, 2)
        centre = (core.x * scale, core.y * scale)
        draw.circle(centre, core.radius * scale, outline=colour, width=width)
        text = f"{core.row}, {core.column}\n{patients.get((core.row, core.column), '')}".strip()
        style = {"anchor": "mm", "align": "center", "stroke_width": 2, "stroke_fill": "white"}
        draw.text(centre, text, "black", font_for(text), **style)  # type: ignore[arg-type]
    return picture
