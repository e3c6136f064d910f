"""Writing each slide's heatmaps, and the small copies that the page shows."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from coverslip.explain.grad_cam_sheet import grad_cam_sheet
from coverslip.explain.heatmaps import Backdrop, ColourScale, with_legend
from coverslip.features.bag import Bag
from coverslip.features.case import pixels_of
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.report.study import Study, file_name
from coverslip.validation.scoring import heatmap_of

# The more slides, the smaller their copies, so that the page stays within about 10 MB.
_PREVIEW_SIDES = ((100, 420), (500, 220), (2000, 110))
GRAD_CAM = "Grad-CAM"


@dataclass(frozen=True)
class Preview:
    """A slide in the gallery, showing the first method."""

    slide: str
    case: str
    files: dict[str, str]
    """Each method's full picture, and any `GRAD_CAM`, relative to the report."""
    jpeg: bytes | None


def colour_scales(study: Study) -> dict[str, ColourScale]:
    """Each method's scale."""
    return {
        name: ColourScale.of(
            heatmap_of(method, study.task),
            [score.tile_scores for score in study.results[name].scores],
        )
        for name, method in study.methods.items()
    }


def write_heatmaps(study: Study, folder: Path, reporter: Reporter) -> list[Preview]:
    """Draw every slide that has coordinates, for every method."""
    slides = [
        (position, bag, rows)
        for position, case in enumerate(study.cases)
        for bag, rows in zip(case.bags, case.rows_of_bags, strict=True)
        if bag.layout
    ]
    side = next((side for most, side in _PREVIEW_SIDES if len(slides) <= most), None)
    scales = colour_scales(study)

    def draw(slide: tuple[int, Bag, slice]) -> Preview:
        position, bag, rows = slide
        assert bag.layout
        backdrop, pages, jpeg = Backdrop(bag.thumbnail(), bag.layout), {}, io.BytesIO()
        for name, scale in scales.items():
            score = study.results[name].scores[position]
            picture = backdrop.overlay(scale.colours(scale.positions(score.tile_scores[rows])))
            subject = study.task.evidence_name(score.call)
            pages[name] = with_legend(picture, f"{bag.name} ({name})", scale, subject)
            if side and not jpeg.tell():
                picture.thumbnail((side, side), Image.Resampling.BOX)
                picture.save(jpeg, "JPEG", quality=60)
        if sheet := _grad_cam(study, position, bag, rows):
            pages[GRAD_CAM] = sheet
        files = {name: f"heatmaps/{bag.name}.{file_name(name)}.jpg" for name in pages}
        for name, page in pages.items():
            page.save(folder / files[name], quality=85)
        return Preview(bag.name, study.cases[position].name, files, jpeg.getvalue() or None)

    if slides:
        (folder / "heatmaps").mkdir()
    previews = []
    with reporter.bar("Drawing heatmaps", len(slides), "slides") as bar:
        for preview in in_threads(draw, slides):
            previews.append(preview)
            bar.advance()
    return previews


def _grad_cam(study: Study, position: int, bag: Bag, rows: slice) -> Image.Image | None:
    maps, tiles = {}, None
    for name, result in study.results.items():
        score = result.scores[position]
        if score.focus is not None and score.grad_cam is not None:
            here = (rows.start <= score.focus) & (score.focus < rows.stop)
            tiles = score.focus[here]
            subject = study.task.about_the_call().evidence_name(score.call)
            maps[f"{name}: yellow speaks most for {subject}"] = score.grad_cam[here]
    if tiles is None:
        return None
    return grad_cam_sheet(
        f"{bag.name}: top tiles", list(pixels_of(study.cases[position]).read(tiles)), maps
    )
