"""The page on which `inspect` shows every slide's tissue."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from coverslip import __version__
from coverslip.explain.tissue_picture import ARTEFACT_COLOURS
from coverslip.files import write_text
from coverslip.jobs import in_threads
from coverslip.report.templating import templates
from coverslip.slides.outcomes import Outcome, Status

PAGE, PICTURES = "contact-sheet.html", "tissue"
_SIDE, _SIDE_AMONG_MANY, _MANY = 440, 220, 300


class _Contact(NamedTuple):
    name: str
    tiles: int
    jpeg: bytes


def write_contact_sheet(
    folder: Path, outcomes: Sequence[Outcome], flags: Mapping[str, Sequence[str]]
) -> None:
    """From the pictures in the folder. Slides that stand out come first."""
    drawn = [outcome for outcome in outcomes if outcome.tiles is not None]
    side = _SIDE if len(drawn) < _MANY else _SIDE_AMONG_MANY

    def contact(outcome: Outcome) -> _Contact:
        with Image.open(folder / PICTURES / f"{outcome.slide}.jpg") as picture:
            picture.thumbnail((side, side))
            picture.save(jpeg := io.BytesIO(), "JPEG", quality=70)
        return _Contact(outcome.slide, outcome.tiles or 0, jpeg.getvalue())

    page = (
        templates()
        .get_template(PAGE)
        .render(
            slides=list(in_threads(contact, sorted(drawn, key=lambda one: one.slide not in flags))),
            flags=flags,
            failed=[outcome for outcome in outcomes if outcome.status == Status.FAILED],
            colours=ARTEFACT_COLOURS,
            version=__version__,
        )
    )
    write_text(folder / PAGE, page)
