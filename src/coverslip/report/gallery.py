"""Writing each slide's heatmaps, and the small copies that the page shows."""

import io
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from coverslip.explain.heatmaps import ColourScale, overlay, with_legend
from coverslip.features.bag import Bag
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.report.study import Study

# The more slides, the smaller their copies, so that the page stays within about 10 MB.
_PREVIEW_SIDES = ((100, 420), (500, 220), (2000, 110))


@dataclass(frozen=True)
class Preview:
    """A slide in the gallery, showing the first method."""

    slide: str
    patient: str
    files: dict[str, str]
    """Each method's full picture, relative to the report."""
    jpeg: bytes | None


def colour_scales(study: Study) -> dict[str, ColourScale]:
    """Each method's scale."""
    return {
        name: ColourScale.for_evidence([score.tile_scores for score in study.results[name].scores])
        if method.heatmap == "evidence"
        else ColourScale(None)
        for name, method in study.methods.items()
    }


def write_heatmaps(study: Study, folder: Path, reporter: Reporter) -> list[Preview]:
    """Draw every slide that has coordinates, for every method."""
    slides = [
        (position, bag, end)
        for position, case in enumerate(study.cases)
        for bag, end in zip(case.bags, accumulate(bag.tiles for bag in case.bags), strict=True)
        if bag.layout
    ]
    side = next((side for most, side in _PREVIEW_SIDES if len(slides) <= most), None)
    scales = colour_scales(study)

    def draw(slide: tuple[int, Bag, int]) -> Preview:
        position, bag, end = slide
        assert bag.layout
        thumbnail, files, jpeg = bag.thumbnail(), {}, io.BytesIO()
        for name, scale in scales.items():
            score = study.results[name].scores[position]
            colours = scale.colours(scale.positions(score.tile_scores[end - bag.tiles : end]))
            picture = overlay(thumbnail, bag.layout, colours)
            files[name] = f"heatmaps/{bag.name}.{name}.jpg"
            subject = study.task.evidence_name(score.output)
            page = with_legend(picture, f"{bag.name} ({name})", scale, subject)
            page.save(folder / files[name], quality=85)
            if side and not jpeg.tell():
                picture.thumbnail((side, side))
                picture.save(jpeg, "JPEG", quality=60)
        return Preview(bag.name, study.cases[position].patient, files, jpeg.getvalue() or None)

    if slides:
        (folder / "heatmaps").mkdir()
    previews = []
    with reporter.bar("Drawing heatmaps", len(slides), "slides") as bar:
        for preview in in_threads(draw, slides):
            previews.append(preview)
            bar.advance()
    return previews
