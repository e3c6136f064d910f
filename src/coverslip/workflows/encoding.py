"""The steps of `embed`, and the encoding that `train` and `predict` share with it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coverslip.cluster import Cluster, cluster_at
from coverslip.cohort.columns import TableOptions
from coverslip.features.encoder_choice import choose_encoder
from coverslip.features.extraction import extract
from coverslip.features.options import FeatureOptions
from coverslip.features.store import FeatureStore
from coverslip.progress import Reporter
from coverslip.slides.outcomes import Outcome, write_outcomes
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling
from coverslip.tile_encoders.devices import choose_device
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.roster import Roster


def run_embedding(given: Mapping[str, Any], reporter: Reporter) -> tuple[list[Outcome], list[Path]]:
    """From the arguments of `embed`, each slide's outcome and each magnification's folder."""
    asked, out = given["magnification"], Path(given["out"])
    finest_first = sorted(set(asked if isinstance(asked, Sequence) else [asked]), reverse=True)
    options, *coarser = [
        FeatureOptions.from_arguments({**given, "magnification": each})
        for each in finest_first or [None]
    ]
    finest = options.tiling
    tilings = [finest, *(finest.over(other.magnification) or other.tiling for other in coarser)]
    roster = Roster.of_slides(given["slides"], reporter)
    if given["labels"] is not None:
        roster.keep_listed(given["labels"], TableOptions.from_arguments(given))
    attach_annotations(roster, given["annotations"], options)
    sources = roster.check_slides(tilings, options.mpp)

    with cluster_at(given["cluster"]) as cluster:
        device = choose_device(given["device"], cluster)
        encoder = choose_encoder(options, sources, out, device, reporter)
        stores = encode_slides(roster, sources, out, tilings, encoder, device, cluster)
    write_outcomes(stores[0].folder / "slides.csv", roster.outcomes)
    return roster.outcomes, [store.folder for store in stores]


def encode_slides(
    roster: Roster,
    sources: Sequence[SlideSource],
    root: Path,
    tilings: Sequence[Tiling],
    encoder: StoredEncoder,
    device: str,
    cluster: Cluster | None,
) -> list[FeatureStore]:
    """Fill a store for each tiling. A slide's count of tiles is the first's."""
    stores = [FeatureStore.open(root, tiling, encoder) for tiling in tilings]
    roster.record(extract(sources, stores, device, cluster, roster.reporter))
    return stores
