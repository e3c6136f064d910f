"""`embed`: slides to feature files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from coverslip.cohort.columns import TableOptions
from coverslip.encoders.devices import choose_device
from coverslip.features.options import FeatureOptions, choose_encoder
from coverslip.progress import Reporter
from coverslip.slides.discovery import Inputs
from coverslip.slides.source import write_outcomes
from coverslip.units import AnyPath
from coverslip.workflows.annotating import attach_annotations
from coverslip.workflows.encoding import encode_slides
from coverslip.workflows.results import SlideResults
from coverslip.workflows.roster import Roster


@dataclass(frozen=True)
class Embedding(SlideResults):
    """A finished `embed`."""

    folders: list[Path]
    """One for each magnification, the finest first, with `<slide>.h5` for each slide used."""

    @property
    def folder(self) -> Path:
        """The features at the finest magnification."""
        return self.folders[0]


def embed(
    slides: Inputs,
    *,
    out: AnyPath,
    labels: AnyPath | None = None,
    encoder: str | None = None,
    magnification: float | Sequence[float] = (),
    tile_size: int | None = None,
    stride: int | None = None,
    min_tissue: float | None = None,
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
) -> Embedding:
    """Tile and encode slides into a folder under `out`, skipping those that are already there.

    Of several magnifications, the coarser ones get exactly the tiles that hold the finest one's.
    With `labels`, only the slides in that table are encoded, at the resolution in any `mpp` column.
    Other arguments are the command's options, and None is an option's default.
    """
    arguments = dict(locals())
    asked = magnification if isinstance(magnification, Sequence) else [magnification]
    finest_first: Sequence[float | None] = sorted(set(asked), reverse=True)
    options, *coarser = [
        FeatureOptions.from_arguments(arguments | {"magnification": each})
        for each in finest_first or [None]
    ]
    finest = options.tiling
    tilings = [finest, *(finest.over(other.magnification) or other.tiling for other in coarser)]
    reporter, device = Reporter(quiet=quiet), choose_device(device)
    roster = Roster.of_slides(slides, reporter)
    if labels:
        roster.keep_listed(Path(labels), TableOptions.from_arguments(arguments))
    attach_annotations(roster, annotations, options)
    sources = roster.check_slides(tilings, options.mpp)

    stored = choose_encoder(options, sources, Path(out), device, reporter)
    stores = encode_slides(roster, sources, Path(out), tilings, stored, device)
    write_outcomes(stores[0].folder / "slides.csv", roster.outcomes)
    return Embedding(roster.outcomes, [store.folder for store in stores])
