"""Choosing the encoder, at one precision, that a cohort gets."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from math import ceil
from pathlib import Path

import numpy as np

from coverslip.features.options import FeatureOptions
from coverslip.features.store import FeatureStore
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.slides.grid import TileGrid
from coverslip.slides.opening import open_slide
from coverslip.slides.outcomes import UNREADABLE
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling
from coverslip.tile_encoders.lookup import find_encoder
from coverslip.tile_encoders.precision import choose_precision
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.units import Pixels, TilePixels


def choose_encoder(
    options: FeatureOptions,
    sources: Sequence[SlideSource],
    root: Path | None,
    device: str,
    reporter: Reporter,
) -> StoredEncoder:
    """The encoder that already made features under `root`, so that they mix, or else a new one."""
    origin = find_encoder(options.encoder)
    spec = origin.spec
    earlier = [
        store
        for store in (FeatureStore.all_under(root) if root else [])
        if store.identity.encoder.spec == spec
        and options.precision in {"auto", store.identity.encoder.precision}
    ]

    def head_start(store: FeatureStore) -> tuple[bool, int]:
        finished = sum(store.path(source.name).exists() for source in sources)
        return store.identity.tiling == options.tiling, finished

    if earlier:
        return max(earlier, key=head_start).encoder
    return choose_precision(
        origin,
        options.precision,
        device,
        cache(lambda: sample_tiles(sources, options.tiling, spec.input_size)),
        reporter,
    )


_SAMPLED_SLIDES, _TILES_OF_EACH, _FEWEST_SAMPLED = 8, 2, 8


def sample_tiles(sources: Sequence[SlideSource], tiling: Tiling, size: TilePixels) -> list[Pixels]:
    """A few tiles from each of a few slides, spread evenly over the cohort."""
    chosen = sources[:: ceil(len(sources) / _SAMPLED_SLIDES)]

    def sample(source: SlideSource) -> Pixels | None:
        with suppress(*UNREADABLE), open_slide(source.path) as slide:
            _, grid = source.survey(slide, tiling)
            parts = np.array_split(grid.coords, max(_TILES_OF_EACH, _FEWEST_SAMPLED // len(chosen)))
            if middles := [part[len(part) // 2] for part in parts if len(part)]:
                return source.read_tiles(slide, TileGrid(np.array(middles), grid.side), size)
        return None

    return [tiles for tiles in in_threads(sample, chosen) if tiles is not None]
