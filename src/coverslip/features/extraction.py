"""From slides to feature files, with every core busy from one slide to the next."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from coverslip.cluster import Cluster
from coverslip.errors import LostJobError, SlideError
from coverslip.features.store import FeatureStore
from coverslip.files import sweep
from coverslip.jobs import in_threads
from coverslip.machine import usable_cores
from coverslip.progress import Reporter
from coverslip.slides.grid import TileGrid
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import UNREADABLE, Outcome, failure
from coverslip.slides.slide import Slide
from coverslip.slides.source import SlideSource
from coverslip.slides.thumbnail import thumbnail_of
from coverslip.tile_encoders.spec import Encoder
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.units import Floats


@dataclass(eq=False)
class _Work:
    """A slide on its way. A fault is kept as a value, so it never stops the slides behind it."""

    source: SlideSource
    handle: ExitStack = field(default_factory=ExitStack)
    slide: Slide | None = None
    thumbnail: bytes = b""
    tiles: int = 0
    """At the first store's scale."""
    grids: dict[FeatureStore, TileGrid] = field(default_factory=dict)
    """For the stores that lack it."""
    error: Exception | None = None


class _Encoded(NamedTuple):
    work: _Work
    store: FeatureStore | None
    features: Floats | None


class _AbandonedError(Exception):
    """Ends the writing of a slide that failed part of the way through."""


def extract(
    sources: Sequence[SlideSource],
    stores: Sequence[FeatureStore],
    device: str,
    cluster: Cluster | None,
    reporter: Reporter,
) -> list[Outcome]:
    """Fill stores that share an encoder, and say what became of every slide."""
    finished = in_threads(lambda one: [store.finished_tiles(one) for store in stores], sources)
    outcomes = {
        source.name: source.outcome(tiles[0] or 0)
        for source, tiles in zip(sources, finished, strict=True)
        if all(tiles)
    }
    if outcomes:
        reporter.say(f"Reusing the features of {len(outcomes):,} of {len(sources):,} slides.")
    if pending := [source for source in sources if source.name not in outcomes]:
        scales = " and ".join(f"{store.identity.tiling.magnification:g}x" for store in stores)
        if cluster:
            encode = partial(_encode_elsewhere, pending, stores, device, cluster)
        else:
            encode = partial(_encode_slides, pending, stores, stores[0].encoder.start(device))
        with reporter.bar(f"Encoding at {scales}", len(pending), "slides", "tiles") as bar:
            outcomes |= {outcome.slide: outcome for outcome in encode(bar.advance)}
    return [outcomes[source.name] for source in sources]


def _encode_elsewhere(
    sources: Sequence[SlideSource],
    stores: Sequence[FeatureStore],
    device: str,
    cluster: Cluster,
    advance: Callable[[float, float], None],
) -> Iterator[Outcome]:
    cores = cluster.cores_for_each(len(sources))
    gpu = device != "cpu" and stores[0].identity.encoder.precision != "int8"
    jobs = [partial(_encode_on_worker, source, stores, device) for source in sources]
    results = [cluster.submit(job, cores=cores, gpu=gpu) for job in jobs]
    for source, result in zip(sources, results, strict=True):
        try:
            outcome = result()
        except LostJobError as error:
            outcome = failure(source.name, source.path, error)
        advance(1, outcome.tiles or 0)
        yield outcome
    for store in stores:
        sweep(store.folder)


def _encode_on_worker(source: SlideSource, stores: Sequence[FeatureStore], device: str) -> Outcome:
    encoder = _workers_encoder(stores[0].encoder, device, usable_cores())
    (outcome,) = _encode_slides([source], stores, encoder, lambda *_: None)
    return outcome


@lru_cache(1)
def _workers_encoder(stored: StoredEncoder, device: str, cores: int) -> Encoder:  # noqa: ARG001
    return stored.start(device)


def _encode_slides(
    sources: Sequence[SlideSource],
    stores: Sequence[FeatureStore],
    encoder: Encoder,
    advance: Callable[[float, float], None],
) -> Iterator[Outcome]:
    size = stores[0].identity.encoder.spec.input_size

    def batches(work: _Work) -> Iterator[Callable[[], _Encoded]]:
        # A slide without tiles still gets its turn at an outcome.
        yield partial(_Encoded, work, None, None)
        for store, grid in work.grids.items():
            for start in range(0, len(grid.coords), encoder.batch_size):
                part = TileGrid(grid.coords[start : start + encoder.batch_size], grid.side)
                yield partial(encode, work, store, part)

    def encode(work: _Work, store: FeatureStore, part: TileGrid) -> _Encoded:
        if work.slide and not work.error:
            try:
                features = encoder.encode(work.source.read_tiles(work.slide, part, size))
                if not np.isfinite(features).all():
                    raise SlideError("Its features overflow. Use --precision float32.")
                return _Encoded(work, store, features)
            except UNREADABLE as error:
                work.error = error
        return _Encoded(work, store, None)

    opened = in_threads(partial(_open, stores), sources, backlog=1)
    queue = (batch for work in opened for batch in batches(work))
    for work, results in groupby(in_threads(lambda batch: batch(), queue), lambda r: r.work):
        with work.handle:
            _save(work, results, advance)
        if work.error:
            yield failure(work.source.name, work.source.path, work.error)
        else:
            yield work.source.outcome(work.tiles)


def _open(stores: Sequence[FeatureStore], source: SlideSource) -> _Work:
    """Tissue is found once for all scales. Another run may have done some of them meanwhile."""
    work, finished = _Work(source), [store.finished_tiles(source) for store in stores]
    if all(finished):
        work.tiles = finished[0] or 0
        return work
    try:
        work.slide = slide = work.handle.enter_context(open_slide(source.path))
        tissue, first = source.survey(slide, stores[0].identity.tiling)
        grids = [first, *(source.grid(slide, tissue, s.identity.tiling) for s in stores[1:])]
        work.tiles, work.thumbnail = len(first.coords), thumbnail_of(source, tissue)
        work.grids = {s: g for s, g, done in zip(stores, grids, finished, strict=True) if not done}
    except UNREADABLE as error:
        work.error = error
    return work


def _save(
    work: _Work, results: Iterable[_Encoded], advance: Callable[[float, float], None]
) -> None:
    """Every result is awaited, so that no thread still reads the slide when it closes."""
    tiles, done = sum(len(grid.coords) for grid in work.grids.values()), 0.0

    def checked(of_store: Iterable[_Encoded]) -> Iterator[Floats]:
        nonlocal done
        for _, _, features in of_store:
            if features is not None and not work.error:
                advance(len(features) / tiles, len(features))
                done += len(features) / tiles
                yield features
        try:
            work.source.require_unchanged()
        except UNREADABLE as error:
            work.error = error
        if work.error:
            raise _AbandonedError

    for store, of_store in groupby(results, lambda result: result.store):
        if store:
            with suppress(_AbandonedError):
                store.write(work.source, work.grids[store], work.thumbnail, checked(of_store))
    advance(1 - done, 0)
