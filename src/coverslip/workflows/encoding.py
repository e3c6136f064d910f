"""Encoding a roster's slides at one or more scales."""

from collections.abc import Sequence
from pathlib import Path

from coverslip.encoders.stored import StoredEncoder
from coverslip.features.extraction import extract
from coverslip.features.store import FeatureStore
from coverslip.slides.source import SlideSource, Status
from coverslip.slides.tiling import Tiling
from coverslip.workflows.roster import Roster


def encode_slides(
    roster: Roster,
    sources: Sequence[SlideSource],
    root: Path,
    tilings: Sequence[Tiling],
    encoder: StoredEncoder,
    device: str,
) -> list[FeatureStore]:
    """Fill a store for each tiling. A slide's outcome is the first's, unless it fails later."""
    stores = [FeatureStore.open(root, tiling, encoder) for tiling in tilings]
    for store in stores:
        remaining = set(roster.remaining)
        pending = [source for source in sources if source.name in remaining]
        outcomes = extract(pending, store, device, roster.reporter)
        roster.record(o for o in outcomes if store is stores[0] or o.status == Status.FAILED)
    return stores
