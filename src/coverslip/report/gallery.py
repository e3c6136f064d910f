"""Writing each slide's heatmaps and tile scores, and the small copies that the page shows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from coverslip.explain.atlas import FOLDER
from coverslip.explain.exports import write_geojson, write_tile_table
from coverslip.explain.heatmaps import Backdrop, with_legend
from coverslip.explain.jpeg import as_jpeg
from coverslip.explain.sheets import both_ends, grad_cam_sheet, sheet
from coverslip.features.case import pixels_of
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.report.layers import Layers
from coverslip.report.mapped_slide import MappedSlide
from coverslip.report.study import Study, file_name
from coverslip.slides.slide import resize
from coverslip.units import Pixels

# The more slides, the smaller their copies, so that the page stays under 15 MB.
_PREVIEW_SIDES = ((100, 420), (500, 220), (2000, 110))
_SHEET_TILE = 128
GRAD_CAM, TOP_TILES = "Grad-CAM", "top-tiles"


@dataclass(frozen=True)
class Preview:
    """A slide in the gallery, showing the first method."""

    slide: str
    case: str
    files: dict[str, str]
    """Each method's full picture, and any sheets of tiles, relative to the report."""
    jpeg: bytes | None


def write_heatmaps(study: Study, layers: Layers, folder: Path, reporter: Reporter) -> list[Preview]:
    """Draw every slide that has coordinates, for every method."""
    slides = study.mapped_slides
    side = next((side for most, side in _PREVIEW_SIDES if len(slides) <= most), None)
    if slides:
        (folder / FOLDER).mkdir()
    previews = []
    with reporter.bar("Drawing heatmaps", len(slides), "slides") as bar:
        for preview in in_threads(lambda one: _write(study, layers, one, folder, side), slides):
            previews.append(preview)
            bar.advance()
    return previews


def _write(
    study: Study, layers: Layers, slide: MappedSlide, folder: Path, side: int | None
) -> Preview:
    name, scores, thumbnail = slide.bag.name, layers.scores(slide), slide.bag.thumbnail()
    backdrop, outlines = Backdrop(thumbnail, slide.layout), slide.annotations.outlines()
    pages, jpeg = {}, None
    for method in study.methods:
        layer = layers.usual(method, slide.position)
        colours = layer.scale.colours(layer.scale.positions(scores[layer.column]))
        picture = backdrop.overlay(colours, outlines)
        pages[method] = with_legend(picture, f"{name} ({method})", layer.scale, layer.subject)
        if method == study.first:
            # QuPath would take microns for pixels.
            if slide.layout.unit == "pixels":
                path = folder / FOLDER / f"{name}.geojson"
                write_geojson(path, slide.layout, scores, colours, thumbnail)
            jpeg = as_jpeg(_fitted(picture, side), quality=60) if side else None
    write_tile_table(folder / FOLDER / f"{name}.tiles.csv", slide.layout, scores)
    sheets = {TOP_TILES: _top_tiles(study, layers, slide), GRAD_CAM: _grad_cam(study, slide)}
    pages |= {title: page for title, page in sheets.items() if page}
    files = {title: f"{FOLDER}/{name}.{file_name(title)}.jpg" for title in pages}
    for title, page in pages.items():
        (folder / files[title]).write_bytes(as_jpeg(np.asarray(page)))
    return Preview(name, study.cases[slide.position].name, files, jpeg)


def _fitted(picture: Image.Image, side: int) -> Pixels:
    width, height = (max(1, round(length * side / max(picture.size))) for length in picture.size)
    return resize(np.asarray(picture), width, height)


def _top_tiles(study: Study, layers: Layers, slide: MappedSlide) -> Image.Image | None:
    chosen = {}
    for method in study.methods:
        scores = study.results[method].scores[slide.position].tile_scores[slide.rows]
        column = layers.usual(method, slide.position).column
        chosen[f"Highest {column}"], chosen[f"Lowest {column}"] = both_ends(scores)
    tiles = np.unique(np.concatenate(list(chosen.values())))
    if not (pictures := dict(zip(tiles, slide.pictures(tiles, _SHEET_TILE), strict=False))):
        return None
    return sheet(
        {title: [pictures[tile] for tile in of] for title, of in chosen.items() if len(of)}
    )


def _grad_cam(study: Study, slide: MappedSlide) -> Image.Image | None:
    maps, tiles = {}, None
    for name, result in study.results.items():
        score = result.scores[slide.position]
        if score.focus is not None and score.grad_cam is not None:
            here = (slide.rows.start <= score.focus) & (score.focus < slide.rows.stop)
            tiles, subject = score.focus[here], study.task.evidence_name(score.call)
            maps[f"{name}: yellow speaks most for {subject}"] = score.grad_cam[here]
    if tiles is None:
        return None
    pixels = list(pixels_of(study.cases[slide.position]).read(tiles))
    return grad_cam_sheet(f"{slide.bag.name}: top tiles", pixels, maps)
