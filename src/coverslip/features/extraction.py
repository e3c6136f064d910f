"""From slides to feature files, with every core busy from one slide to the next."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil

import numpy as np

from coverslip.encoders.table import Encoder
from coverslip.features.store import FeatureStore, thumbnail_of
from coverslip.jobs import in_threads
from coverslip.progress import Bar, Reporter
from coverslip.slides.opening import open_slide
from coverslip.slides.slide import Slide
from coverslip.slides.source import UNREADABLE, Outcome, SlideSource, failure
from coverslip.slides.tiling import TileGrid, Tiling
from coverslip.units import Floats, Integers, Pixels, TilePixels

_SAMPLED_SLIDES, _TILES_OF_EACH = 8, 2


@dataclass(eq=False)
class _Work:
    """A slide on its way. A fault is kept as a value, so it never stops the slides behind it."""

    source: SlideSource
    handle: ExitStack = field(default_factory=ExitStack)
    opened: tuple[Slide, TileGrid, bytes] | None = None
    error: Exception | None = None


class _AbandonedError(Exception):
    """Ends the writing of a slide that failed part of the way through."""


def extract(
    sources: Sequence[SlideSource], store: FeatureStore, device: str, reporter: Reporter
) -> list[Outcome]:
    """Encode the slides that the store lacks, and say what became of every slide."""
    outcomes = {
        source.name: source.outcome(tiles)
        for source in sources
        if (tiles := store.finished_tiles(source))
    }
    if outcomes:
        reporter.say(f"Reusing the features of {len(outcomes):,} of {len(sources):,} slides.")
    if pending := [source for source in sources if source.name not in outcomes]:
        encoder = store.encoder.start(device)
        title = f"Encoding at {store.identity.tiling.magnification:g}x"
        with reporter.bar(title, len(pending), "slides", "tiles") as bar:
            outcomes |= {done.slide: done for done in _encode_slides(pending, store, encoder, bar)}
    return [outcomes[source.name] for source in sources]


def _encode_slides(
    sources: Sequence[SlideSource], store: FeatureStore, encoder: Encoder, bar: Bar
) -> Iterator[Outcome]:
    size = store.identity.encoder.spec.input_size

    def open_one(source: SlideSource) -> _Work:
        work = _Work(source)
        try:
            slide = work.handle.enter_context(open_slide(source.path))
            tissue, grid = source.survey(slide, store.identity.tiling)
            work.opened = (slide, grid, thumbnail_of(source, tissue))
        except UNREADABLE as error:
            work.error = error
        return work

    def batches(work: _Work) -> list[tuple[_Work, Integers]]:
        coords = work.opened[1].coords if work.opened else np.empty((0, 2), np.int64)
        # A slide without tiles still sends one empty batch, to get its turn at an outcome.
        count = max(1, ceil(len(coords) / encoder.batch_size))
        return [(work, part) for part in np.array_split(coords, count)]

    def encode(batch: tuple[_Work, Integers]) -> tuple[_Work, Floats | None]:
        work, coords = batch
        if work.opened and len(coords) and not work.error:
            slide, grid, _ = work.opened
            try:
                return work, encoder.encode(
                    work.source.read_tiles(slide, TileGrid(coords, grid.side), size)
                )
            except UNREADABLE as error:
                work.error = error
        return work, None

    queue = (batch for work in in_threads(open_one, sources, backlog=1) for batch in batches(work))
    for work, results in groupby(in_threads(encode, queue), key=lambda result: result[0]):
        with work.handle:
            outcome = _save(work, (features for _, features in results), store, bar)
        work.opened = None
        yield outcome


def _save(work: _Work, results: Iterable[Floats | None], store: FeatureStore, bar: Bar) -> Outcome:
    """Write one slide. Every result is awaited, so that no thread still reads when it closes."""
    tiles = len(work.opened[1].coords) if work.opened else 0
    steps_before = bar.steps

    def counted() -> Iterator[Floats]:
        for features in results:
            if features is not None and not work.error:
                bar.advance(len(features) / tiles, len(features))
                yield features
        if work.error:
            raise _AbandonedError

    if work.opened and tiles:
        with suppress(_AbandonedError):
            store.write(work.source, *work.opened[1:], counted())
    bar.advance(steps_before + 1 - bar.steps, 0)
    if work.error:
        return failure(work.source.name, work.source.path, work.error)
    return work.source.outcome(tiles)


def sample_tiles(sources: Sequence[SlideSource], tiling: Tiling, size: TilePixels) -> list[Pixels]:
    """A few tiles from each of a few slides, spread evenly over the cohort."""
    chosen = sources[:: ceil(len(sources) / _SAMPLED_SLIDES)]

    def sample(source: SlideSource) -> Pixels | None:
        with suppress(*UNREADABLE), open_slide(source.path) as slide:
            _, grid = source.survey(slide, tiling)
            parts = np.array_split(grid.coords, _TILES_OF_EACH)
            if middles := [part[len(part) // 2] for part in parts if len(part)]:
                return source.read_tiles(slide, TileGrid(np.array(middles), grid.side), size)
        return None

    return [tiles for tiles in in_threads(sample, chosen) if tiles is not None]
