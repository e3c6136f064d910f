"""`embed`: slides to feature files."""

from dataclasses import dataclass
from pathlib import Path

from coverslip.cohort.labels import TableOptions, read_labels
from coverslip.encoders.devices import choose_device
from coverslip.features.extraction import extract
from coverslip.features.identity import FeatureIdentity
from coverslip.features.options import FeatureOptions, choose_encoder
from coverslip.features.store import FeatureStore
from coverslip.progress import Reporter
from coverslip.slides.source import write_outcomes
from coverslip.units import AnyPath
from coverslip.workflows.results import SlideResults
from coverslip.workflows.roster import Inputs, Roster


@dataclass(frozen=True)
class Embedding(SlideResults):
    """A finished `embed`."""

    folder: Path
    """Holds `<slide>.h5` for each slide that was used."""
    identity: FeatureIdentity


def embed(
    slides: Inputs,
    *,
    out: AnyPath,
    labels: AnyPath | None = None,
    encoder: str | None = None,
    magnification: float | None = None,
    tile_size: int | None = None,
    min_tissue: float | None = None,
    mpp: float | None = None,
    precision: str | None = None,
    device: str = "auto",
    slide_column: str | None = None,
    patient_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    quiet: bool = False,
) -> Embedding:
    """Tile and encode slides into a folder under `out`, skipping those that are already there.

    With `labels`, only the slides in that table are encoded, at the resolution in any `mpp` column.
    Other arguments are the command's options, and None is an option's default.
    """
    arguments = dict(locals())
    options = FeatureOptions.from_arguments(arguments)
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    roster = Roster.of_slides(slides, reporter)
    if labels:
        table_options = TableOptions.from_arguments(arguments)
        roster.match(read_labels(Path(labels), table_options, None, for_training=False))
        roster.keep_matched(labelled=False)
    sources = roster.check_slides([options.tiling], options.mpp)

    stored = choose_encoder(options, sources, Path(out), device, reporter)
    store = FeatureStore.open(Path(out), options.tiling, stored)
    roster.record(extract(sources, store, device, reporter))
    write_outcomes(store.folder / "slides.csv", roster.outcomes)
    return Embedding(roster.outcomes, store.folder, store.identity)
