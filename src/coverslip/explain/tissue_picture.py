"""A slide's overview, showing what counts as tissue and which tiles are kept."""

import cv2
import numpy as np
from PIL import Image

from coverslip.explain.outlines import Outlines, draw_outlines
from coverslip.slides.grid import TileGrid
from coverslip.slides.tissue import BLUR, EDGE, INK, TissueMap

ARTEFACT_COLOURS = {INK: (230, 159, 0), EDGE: (86, 180, 233), BLUR: (0, 60, 200)}

_SIDE = 1200
_OUTLINE, _TILE = (0, 158, 115), (40, 40, 40)
_SMALLEST_DRAWN_TILE = 5


def tissue_picture(tissue: TissueMap, grid: TileGrid, annotated: Outlines) -> Image.Image:
    """Tissue is outlined in green, kept tiles are boxed, and everything else is faded."""
    zoom = _SIDE / max(tissue.mask.shape)
    size = (max(1, round(tissue.mask.shape[1] * zoom)), max(1, round(tissue.mask.shape[0] * zoom)))
    overview = np.array(Image.fromarray(tissue.overview).resize(size))
    picture = overview // 2 + 110
    scale = zoom / tissue.downsample
    boxes = np.round(np.hstack([grid.coords, grid.coords + grid.side]) * scale).astype(int).tolist()
    for left, top, right, bottom in boxes:
        picture[top:bottom, left:right] = overview[top:bottom, left:right]
    if grid.side * scale >= _SMALLEST_DRAWN_TILE:
        for left, top, right, bottom in boxes:
            cv2.rectangle(picture, (left, top), (right, bottom), _TILE)
    artefacts = [(found, ARTEFACT_COLOURS[kind]) for kind, found in tissue.artefacts.items()]
    for found, colour in [(tissue.mask, _OUTLINE), *artefacts]:
        shown = cv2.resize(found.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
        outlines, _ = cv2.findContours(shown, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(picture, outlines, -1, colour, 2)
    page = Image.fromarray(picture)
    draw_outlines(page, annotated, scale)
    return page
