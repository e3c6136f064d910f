"""`embed`: slides to feature files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from coverslip.cohort.frames import GivenTable
from coverslip.isolation import Isolation
from coverslip.progress import Reporter
from coverslip.slides.outcomes import read_outcomes
from coverslip.slides.walking import Inputs
from coverslip.units import AnyPath
from coverslip.workflows.receipts import Receipt
from coverslip.workflows.results import SlideResults


@dataclass(frozen=True, repr=False)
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
    labels: "GivenTable | None" = None,
    encoder: str | None = None,
    magnification: float | Sequence[float] = (),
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
    cluster: str | None = None,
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
    if folders := (receipt := Receipt("embed", arguments)).finished():
        return Embedding(read_outcomes(folders[0] / "slides.csv"), folders)
    # The readers get ready while this process imports its libraries.
    Isolation.start()
    from coverslip.workflows.encoding import run_embedding

    embedding = Embedding(*run_embedding(arguments, Reporter(quiet=quiet)))
    receipt.keep(embedding, embedding.folders)
    return embedding
