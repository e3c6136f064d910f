"""The commands that make a model, use one, or show its results."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import coverslip
from coverslip.cli import options as shared
from coverslip.cli.messages import exit_if_slides_failed, plain_errors, show_results
from coverslip.cli.options import CHECKS, LABELS, LEARNING, SLIDES, option
from coverslip.errors import InputError
from coverslip.wording import as_argument


def demo(
    out: Annotated[Path, typer.Option(help="The folder to make.")] = Path("coverslip-demo"),
    quiet: shared.Quiet = False,
) -> None:
    """Draw a synthetic cohort, train on it, and score a few more drawn slides."""
    with plain_errors():
        results = coverslip.demo(out=out, quiet=quiet)
        typer.echo(f"\nPredictions for new synthetic slides: {results.prediction.report}", nl=False)
        show_results(results.run)


def train(
    inputs: Annotated[
        Path, typer.Argument(help="A folder of slides or features.", metavar="INPUT")
    ],
    table: Annotated[Path, typer.Argument(help="Labels, as CSV, TSV or Excel.", metavar="TABLE")],
    out: Annotated[Path, option("The folder for the report, the model and the heatmaps.")],
    target: Annotated[str | None, option("The column to predict.")] = None,
    mpp: shared.Mpp = None,
    method: Annotated[
        list[str] | None,
        option(
            "auto (default), linear, abmil, mcbat, context-fusion, max, rnn, clam, dsmil, "
            "transmil, vit, fca-former, rca-msag, secanet, timm:NAME or torchvision:NAME. Repeat "
            "it to compare.",
            LEARNING,
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        option(
            "A method's setting, as epochs=20 or abmil.epochs=20.",
            LEARNING,
            "--set",
            metavar="KEY=VALUE",
        ),
    ] = None,
    recipe: Annotated[
        str | None,
        option(
            "mcbat, context-fusion, fca-former, rca-msag, secanet, or a file such as a run's "
            "settings.toml.",
            LEARNING,
        ),
    ] = None,
    task: Annotated[
        str | None,
        option("binary, multiclass, ordinal, regression or survival. Default: inferred.", LABELS),
    ] = None,
    positive: Annotated[
        str | None, option("The positive class, or the event. Default: the evident one.", LABELS)
    ] = None,
    order: Annotated[
        str | None, option("Grades from lowest to highest, as G1,G2,G3.", LABELS)
    ] = None,
    cut: Annotated[
        list[float] | None, option("Cut a number into classes here. Repeat it for more.", LABELS)
    ] = None,
    merge: Annotated[
        list[str] | None,
        option("Make one class of several, as low=G1,G2.", LABELS, metavar="NEW=OLD,OLD"),
    ] = None,
    leave_out: Annotated[
        list[str] | None, option("A class that is not to be used.", LABELS)
    ] = None,
    time_column: Annotated[
        str | None, option("The follow-up time, where the target is an event.", LABELS)
    ] = None,
    horizon: Annotated[
        float | None, option("Predict whether the event came by this time.", LABELS, metavar="DAYS")
    ] = None,
    per: Annotated[
        str | None, option("What has a label: patient (default) or slide.", LABELS)
    ] = None,
    folds: Annotated[int | None, option("Folds of patients. Default: 5.", CHECKS)] = None,
    split: Annotated[
        str | None, option("What is held out whole: patient (default) or site.", CHECKS)
    ] = None,
    fold_column: Annotated[str | None, option("A column with your own folds.", CHECKS)] = None,
    site_column: shared.SiteColumn = None,
    covariate: Annotated[
        list[str] | None,
        option(
            "A column such as age, tried alone and with the slides. Repeat it for more.",
            CHECKS,
            metavar="COLUMN",
        ),
    ] = None,
    subgroup: shared.Subgroup = None,
    ids_differ: shared.IdsDiffer = None,
    coverage: Annotated[
        float | None, option("How often a prediction set holds the label. Default: 0.9.", CHECKS)
    ] = None,
    seed: Annotated[
        int | None, option("The same seed repeats a run. Default: 0.", LEARNING)
    ] = None,
    tune: Annotated[
        int | None, option("Trials of a search for settings, inside each fold.", LEARNING)
    ] = None,
    features: shared.Features = None,
    slides: shared.SlidesBehind = None,
    encoder: shared.Encoder = None,
    magnification: shared.Magnification = None,
    context_magnification: Annotated[
        float | None, option("The coarser scale of two-scale methods. Default: a quarter.", SLIDES)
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
    slide_kind: shared.SlideKind = None,
    keep_normal: shared.KeepNormal = None,
    slide_column: shared.SlideColumn = None,
    patient_column: shared.PatientColumn = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    note: shared.Note = "",
    anonymous: shared.Anonymous = False,
    overwrite: shared.Overwrite = False,
    quiet: shared.Quiet = False,
) -> None:
    """The main job: cross-validate by patient, fit a model, and write the report."""
    arguments = dict(locals())
    with plain_errors():
        arguments.update(method=method or (), settings=dict(map(_key_and_value, settings or ())))
        results = coverslip.train(**arguments)
        show_results(results)
    exit_if_slides_failed(results)


def _key_and_value(setting: str) -> tuple[str, str]:
    key, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as epochs=20, not '{setting}'.")
    return key.strip(), value.strip()


def predict(
    run: Annotated[Path, typer.Argument(help="A run, or its model folder.", metavar="RUN")],
    inputs: Annotated[
        list[Path],
        typer.Argument(help="Slides or features, or folders of them.", metavar="INPUT..."),
    ],
    out: Annotated[Path, option("The folder for the predictions, the report and the heatmaps.")],
    labels: Annotated[
        Path | None, option("A table that groups slides by patient, with any labels to check.")
    ] = None,
    target: Annotated[
        str | None, option("Its column of labels, if named otherwise than in training.")
    ] = None,
    time_column: Annotated[str | None, option("Its column of follow-up times, likewise.")] = None,
    site_column: shared.SiteColumn = None,
    subgroup: shared.Subgroup = None,
    ids_differ: shared.IdsDiffer = None,
    mpp: shared.Mpp = None,
    annotations: shared.Annotations = None,
    features: shared.Features = None,
    slides: shared.SlidesBehind = None,
    device: shared.Device = "auto",
    cluster: shared.Cluster = None,
    slide_table: shared.SlideTable = None,
    where: shared.Where = None,
    slide_kind: shared.SlideKind = None,
    keep_normal: shared.KeepNormal = None,
    slide_column: shared.SlideColumn = None,
    patient_column: shared.PatientColumn = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    note: shared.Note = "",
    anonymous: shared.Anonymous = False,
    overwrite: shared.Overwrite = False,
    quiet: shared.Quiet = False,
) -> None:
    """Score new slides with a trained model."""
    arguments = dict(locals())
    with plain_errors():
        results = coverslip.predict(**arguments)
        show_results(results)
    exit_if_slides_failed(results)


def view(
    folder: Annotated[Path, typer.Argument(help="A run or a prediction.", metavar="DIR")],
    slides: Annotated[
        list[Path] | None, option("Where the slides are, if not where they were.")
    ] = None,
    port: Annotated[int, option("Default: any free one.")] = 0,
    quiet: shared.Quiet = False,
) -> None:
    """Zoom into the slides under their heatmaps, in a browser on this computer."""
    arguments = dict(locals())
    with plain_errors(), coverslip.view(**arguments) as viewer, suppress(KeyboardInterrupt):
        typer.echo(f"Open {viewer.url}\nAnyone on this computer with that address sees the slides.")
        typer.echo("Press Ctrl+C to stop.")
        viewer.process.wait()


def pretrain(
    slides: shared.Slides,
    out: Annotated[Path, option("The folder for the encoder, to be given to --encoder.")],
    labels: Annotated[
        Path | None, option("Use only the slides in this table. No label is read.")
    ] = None,
    mpp: shared.Mpp = None,
    backbone: Annotated[
        str, option("An encoder or a timm model. Default: efficientnetv2-s.", LEARNING)
    ] = "efficientnetv2-s",
    settings: Annotated[
        list[str] | None,
        option(
            "Such as epochs=20, tiles=4096 or view_size=128.",
            LEARNING,
            "--set",
            metavar="KEY=VALUE",
        ),
    ] = None,
    seed: Annotated[int, option("The same seed repeats a run. Default: 0.", LEARNING)] = 0,
    magnification: shared.Magnification = None,
    tile_size: shared.TileSize = None,
    min_tissue: shared.MinTissue = None,
    keep_artefacts: shared.KeepArtefacts = None,
    stain: shared.Stain = None,
    device: shared.Device = "auto",
    slide_table: shared.SlideTable = None,
    where: shared.Where = None,
    slide_column: shared.SlideColumn = None,
    patient_column: shared.PatientColumn = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    overwrite: shared.Overwrite = False,
    quiet: shared.Quiet = False,
) -> None:
    """Tune an encoder on your own slides with SimCLR, without labels."""
    arguments = dict(locals())
    with plain_errors():
        arguments.update(settings=dict(map(_key_and_value, settings or ())))
        result = coverslip.pretrain(**arguments)
    typer.echo(f"Held-out loss: {result.loss_before:.3f} before, {result.loss_after:.3f} after.")
    typer.echo(f"To use it, add: --encoder {as_argument(result.folder)}")
    typer.echo(f"Report: {result.report}")
    exit_if_slides_failed(result)
