"""`inspect`: what a long run would do, before it is started."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coverslip.cohort.columns import TableOptions
from coverslip.cohort.frames import GivenTable
from coverslip.cohort.labels import read_labels
from coverslip.cohort.question import Question
from coverslip.errors import InputError
from coverslip.explain.tissue_picture import tissue_picture
from coverslip.features.encoder_choice import choose_encoder
from coverslip.features.options import FeatureOptions
from coverslip.jobs import in_threads
from coverslip.machine import usable_cores
from coverslip.progress import Reporter
from coverslip.report.contact_sheet import PAGE, PICTURES, write_contact_sheet
from coverslip.slides.annotations import Annotations
from coverslip.slides.grid import read_tiles
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import write_outcomes
from coverslip.slides.quality import Quality, standing_out
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling
from coverslip.slides.walking import Inputs
from coverslip.tile_encoders.devices import choose_device
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.spec import Encoder
from coverslip.units import AnyPath, Pixels, TilePixels
from coverslip.wording import listing
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.output_folder import OutputFolder
from coverslip.workflows.results import SlideResults
from coverslip.workflows.roster import Roster

_TIMED_TILES = 4
_TIMED_BATCHES_PER_CORE = 2


@dataclass(frozen=True)
class SlideFacts:
    """One readable slide."""

    source: SlideSource
    quality: Quality
    tiles: int
    reading_seconds: float
    """The time that one core would take to read all of its tiles, judged from a few."""


@dataclass(frozen=True, repr=False)
class Inspection(SlideResults):
    """A finished `inspect`."""

    facts: list[SlideFacts]
    flags: dict[str, list[str]]
    """The slides that stand out, each with its reasons."""
    expected_seconds: float | None
    """For `embed` on this computer. None when the encoder could not be had."""
    folder: Path | None


def inspect(
    slides: Inputs,
    *,
    labels: "GivenTable | None" = None,
    target: str | None = None,
    out: AnyPath | None = None,
    encoder: str | None = None,
    magnification: float | None = None,
    tile_size: int | None = None,
    stride: int | None = None,
    min_tissue: float | None = None,
    max_tiles: int | None = None,
    keep_artefacts: bool | None = None,
    stain: str | None = None,
    annotations: AnyPath | None = None,
    inside: str | Sequence[str] | None = None,
    outside: str | Sequence[str] | None = None,
    mpp: float | None = None,
    precision: str | None = None,
    device: str = "auto",
    slide_table: AnyPath | None = None,
    where: str | Sequence[str] | None = None,
    slide_column: str | None = None,
    patient_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    quiet: bool = False,
) -> Inspection:
    """Measure each slide's tissue and tiles, match a table to them, and time a little encoding.

    With `out`, a contact sheet of the slides' tissue and tiles is written there. Other arguments
    are the command's options, and None is an option's default.
    """
    arguments = dict(locals())
    options = FeatureOptions.from_arguments(arguments)
    size = find_encoder(options.encoder).spec.input_size
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    roster = Roster.of_slides(slides, reporter)
    if labels is not None:
        table_options = TableOptions.from_arguments(arguments)
        question = Question(target=target) if target else None
        roster.match(read_labels(labels, table_options, question, for_training=bool(target)))
    if counts := Counter(label.value for label in roster.labels().values()):
        classes = (f"{label} = {count:,}" for label, count in sorted(counts.items()))
        reporter.say(f"Patients by {target}: {listing(classes, 20)}")
    folder = None
    if out:
        folder = OutputFolder(
            Path(out), "inspect", "", (PAGE, PICTURES, "slides.csv"), overwrite=True
        )
    attach_annotations(roster, annotations, options)
    drawn = roster.annotations or {}
    sources = {source.name: source for source in roster.check_slides([options.tiling], options.mpp)}

    with folder.publishing() if folder else nullcontext() as draft:
        found = roster.try_each(
            "Finding tissue",
            lambda name: _survey(sources[name], options.tiling, size, draft, drawn.get(name)),
        )
        facts = list(found.values())
        roster.record((one.source.outcome(one.tiles) for one in facts), must_leave_some=False)
        flags = standing_out({name: one.quality for name, one in found.items()})
        if draft:
            write_outcomes(draft / "slides.csv", roster.outcomes)
            write_contact_sheet(draft, roster.outcomes, flags)
    expected = _expected_seconds(facts, options, device, reporter)
    return Inspection(roster.outcomes, facts, flags, expected, folder.path if folder else None)


def _survey(
    source: SlideSource,
    tiling: Tiling,
    size: TilePixels,
    folder: Path | None,
    annotations: Annotations | None,
) -> SlideFacts:
    with open_slide(source.path) as slide:
        started = time.perf_counter()
        tissue, grid = source.survey(slide, tiling)
        seconds = time.perf_counter() - started
        if len(timed := grid.coords[len(grid.coords) // 2 :][:_TIMED_TILES]):
            started = time.perf_counter()
            read_tiles(slide, timed, grid.side, size)
            seconds += (time.perf_counter() - started) * len(grid.coords) / len(timed)
    if folder:
        (folder / PICTURES).mkdir(exist_ok=True)
        outlines = annotations.placed(source.origin).outlines() if annotations else {}
        tissue_picture(tissue, grid, outlines).save(
            folder / PICTURES / f"{source.name}.jpg", quality=85
        )
    return SlideFacts(source, Quality.of(tissue, source.mpp), len(grid.coords), seconds)


def _expected_seconds(
    facts: Sequence[SlideFacts], options: FeatureOptions, device: str, reporter: Reporter
) -> float | None:
    try:
        stored = choose_encoder(options, [one.source for one in facts], None, device, reporter)
        encoder = stored.start(device)
    except InputError as error:
        reporter.warn(f"The time cannot be estimated. {error}")
        return None
    size = stored.identity.spec.input_size
    encoding = sum(one.tiles for one in facts) / _rate(encoder, np.zeros((size, size, 3), np.uint8))
    reading = sum(one.reading_seconds for one in facts) / usable_cores()
    return encoding + reading if device == "cpu" else max(encoding, reading)


def _rate(encoder: Encoder, tile: Pixels) -> float:
    """Tiles a second, once the encoder is warm."""
    batches = [np.stack([tile] * encoder.batch_size)] * usable_cores()
    list(in_threads(encoder.encode, batches))
    started = time.perf_counter()
    tiles = sum(map(len, in_threads(encoder.encode, batches * _TIMED_BATCHES_PER_CORE)))
    return tiles / (time.perf_counter() - started)
