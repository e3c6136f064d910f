"""The commands that prepare slides."""

from pathlib import Path
from typing import Annotated

import typer

import coverslip
from coverslip.cli import options as shared
from coverslip.cli.messages import (
    exit_if_slides_failed,
    plain_errors,
    show_encoders,
    show_inspection,
)
from coverslip.cli.options import SLIDES, option
from coverslip.wording import as_argument


def inspect(
    slides: shared.Slides,
    labels: Annotated[Path | None, option("A table to match with the slides.")] = None,
    target: Annotated[str | None, option("A column of that table, to count its classes.")] = None,
    out: Annotated[Path | None, option("A folder for a contact sheet of the tissue.")] = None,
    mpp: shared.Mpp = None,
    encoder: shared.Encoder = None,
    magnification: shared.Magnification = None,
    tile_size: shared.TileSize = None,
    stride: shared.Stride = None,
    min_tissue: shared.MinTissue = None,
    max_tiles: shared.MaxTiles = None,
    keep_artefacts: shared.KeepArtefacts = None,
    stain: shared.Stain = None,
    annotations: shared.Annotations = None,
    inside: shared.Inside = None,
    outside: shared.Outside = None,
    precision: shared.Precision = None,
    device: shared.Device = "auto",
    slide_table: shared.SlideTable = None,
    where: shared.Where = None,
    slide_column: shared.SlideColumn = None,
    patient_column: shared.PatientColumn = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    quiet: shared.Quiet = False,
) -> None:
    """Before a long run: each slide's size, resolution and tiles, and the expected time."""
    arguments = dict(locals())
    with plain_errors():
        inspection = coverslip.inspect(**arguments)
    show_inspection(inspection)
    exit_if_slides_failed(inspection)


def embed(
    slides: shared.Slides,
    out: Annotated[Path, option("Where features are kept. Finished slides are skipped.")],
    labels: Annotated[Path | None, option("Encode only the slides in this table.")] = None,
    mpp: shared.Mpp = None,
    encoder: shared.Encoder = None,
    magnification: Annotated[
        list[float] | None,
        option("Of the tiles. Repeat it for several, as 20 and 5. Default: 20.", SLIDES),
    ] = None,
    tile_size: shared.TileSize = None,
    stride: shared.Stride = None,
    min_tissue: shared.MinTissue = None,
    max_tiles: shared.MaxTiles = None,
    keep_artefacts: shared.KeepArtefacts = None,
    stain: shared.Stain = None,
    annotations: shared.Annotations = None,
    inside: shared.Inside = None,
    outside: shared.Outside = None,
    precision: shared.Precision = None,
    device: shared.Device = "auto",
    cluster: shared.Cluster = None,
    slide_table: shared.SlideTable = None,
    where: shared.Where = None,
    slide_column: shared.SlideColumn = None,
    patient_column: shared.PatientColumn = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    quiet: shared.Quiet = False,
) -> None:
    """Cut slides into tiles, and encode each tile as features."""
    arguments = dict(locals())
    with plain_errors():
        arguments.update(magnification=magnification or ())
        embedding = coverslip.embed(**arguments)
    for folder in embedding.folders:
        typer.echo(f"Features: {folder}")
    exit_if_slides_failed(embedding)


def encoders(
    fetch: Annotated[
        list[str] | None, option("Download and prepare this one, for offline use.", metavar="NAME")
    ] = None,
    quiet: shared.Quiet = False,
) -> None:
    """List the encoders, with their width, licence and access."""
    with plain_errors():
        show_encoders(coverslip.encoders(fetch=fetch or (), quiet=quiet))


def cores(
    slides: shared.Slides,
    out: Annotated[Path, option("The folder for the cores, their table and a picture to check.")],
    layout: Annotated[
        Path | None, option("A sheet of patients, or a folder with one named for each slide.")
    ] = None,
    positions: Annotated[Path | None, option("A cores.csv that you have corrected.")] = None,
    turn: Annotated[
        int | None,
        option("0, 90, 180 or 270: how far clockwise the scan must turn to match the layout."),
    ] = None,
    mirror: Annotated[
        bool, option("Flip the scan left to right, before any turn.", None, "--mirror")
    ] = False,
    mpp: shared.Mpp = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    overwrite: Annotated[
        bool, option("Replace earlier cores.", shared.OUTPUT, "--overwrite")
    ] = False,
    quiet: shared.Quiet = False,
) -> None:
    """Split a tissue microarray into named cores, which `train` takes as slides."""
    arguments = dict(locals())
    with plain_errors():
        result = coverslip.cores(**arguments)
    folder = result.folder
    if result.patients:
        table = as_argument(folder / "patients.csv")
        typer.echo(f"To train, give {as_argument(folder / 'cores')} with --slide-table {table}")
    typer.echo(f"Positions: {folder / 'cores.csv'}\nCheck the pictures: {folder / 'pictures'}")
    exit_if_slides_failed(result)
