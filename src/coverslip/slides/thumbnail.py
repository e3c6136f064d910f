"""The small picture of a slide that goes with its features."""

import io

from PIL import Image

from coverslip.slides.source import SlideSource
from coverslip.slides.tissue import TissueMap

_THUMBNAIL_SIDE = 1400


def thumbnail_of(source: SlideSource, tissue: TissueMap) -> bytes:
    """A JPEG that spans exactly the slide, so that heatmaps need no slide."""
    extent = (source.width / tissue.downsample, source.height / tissue.downsample)
    shrink = min(1, _THUMBNAIL_SIDE / max(extent))
    size = (max(1, round(extent[0] * shrink)), max(1, round(extent[1] * shrink)))
    picture = Image.fromarray(tissue.overview).resize(size, Image.Resampling.BOX, (0, 0, *extent))
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()
