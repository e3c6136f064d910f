"""How a command ends: its last words and its exit status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from coverslip.errors import InputError
from coverslip.wording import as_argument, counted, duration

if TYPE_CHECKING:
    from coverslip.workflows.encoders import Encoders
    from coverslip.workflows.inspect import Inspection
    from coverslip.workflows.results import Results, SlideResults

SOME_SLIDES_FAILED, NOTHING_DONE, INTERRUPTED = 1, 2, 130


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn the errors that a user can act on into a sentence and an exit status."""
    # A name that the terminal's encoding lacks must not end a long run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
    except InputError as error:
        _stop(str(error), NOTHING_DONE)
    except OSError as error:
        where = error.filename2 or error.filename or "A file"
        _stop(
            f"{where} could not be used ({error.strerror or error}). Check its permissions and the "
            "free space, close it in other programs, and run the same command to go on.",
            NOTHING_DONE,
        )
    except MemoryError:
        _stop(
            "There is too little memory. Close other programs, or use --max-tiles, and run the "
            "same command to go on.",
            NOTHING_DONE,
        )
    except KeyboardInterrupt:
        _stop("Stopped. Run the same command to go on.", INTERRUPTED)


def _stop(message: str, status: int) -> None:
    typer.secho(message, fg="red", err=True)
    raise typer.Exit(status)


def show_results(results: "Results") -> None:
    """The verdict, any other methods' figures, and where the report is."""
    headline, _, rest = results.summary.partition("\n")
    typer.secho(f"\n{headline}", bold=True)
    typer.echo(rest)
    if (results.folder / "heatmaps").is_dir():
        typer.echo(f"To zoom into the heatmaps: coverslip view {as_argument(results.folder)}")
    if results.anonymous_report:
        typer.echo(f"To share: {results.anonymous_report}")
    typer.echo(f"Report: {results.report}")


def show_inspection(inspection: "Inspection") -> None:
    """A line for each slide, then the totals."""
    width = max(len("slide"), *(len(facts.source.name) for facts in inspection.facts))
    typer.secho(
        f"{'slide':{width}} {'pixels':>19} {'mpp':>7} {'tissue mm2':>11} {'tiles':>8}", bold=True
    )
    for facts in inspection.facts:
        slide = facts.source
        size = f"{slide.width:,} x {slide.height:,}"
        typer.echo(
            f"{slide.name:{width}} {size:>19} {slide.mpp:7.3f} "
            f"{facts.quality.tissue_mm2:11.2f} {facts.tiles:8,}"
        )
    for name, reasons in inspection.flags.items():
        typer.secho(f"{name} stands out: {'; '.join(reasons)}.", fg="yellow")
    tiles = sum(facts.tiles for facts in inspection.facts)
    typer.echo(f"{counted(len(inspection.facts), 'slide')}, {counted(tiles, 'tile')}.")
    if inspection.expected_seconds is not None:
        typer.echo(f"Encoding should take about {duration(inspection.expected_seconds)} here.")
    if inspection.folder:
        typer.echo(f"Contact sheet: {inspection.folder / 'contact-sheet.html'}")


def show_encoders(encoders: "Encoders") -> None:
    """The table, or else what was fetched and where it is."""
    if encoders.folders:
        typer.echo("Ready for offline use. To use them on another computer, copy these folders:")
        typer.echo("\n".join(f"  {folder}" for folder in encoders.folders))
    else:
        typer.echo(repr(encoders))


def exit_if_slides_failed(results: "SlideResults") -> None:
    """List each failed slide with its cause."""
    if results.failed:
        lines = [f"{counted(len(results.failed), 'slide')} failed:", *map(str, results.failed)]
        _stop("\n  ".join(lines), SOME_SLIDES_FAILED)
