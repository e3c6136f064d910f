"""The page on which `inspect` shows every slide's tissue."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from coverslip.explain.jpeg import as_jpeg
from coverslip.explain.tissue_picture import ARTEFACT_COLOURS
from coverslip.jobs import in_threads
from coverslip.report.templating import write_page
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
            return _Contact(outcome.slide, outcome.tiles or 0, as_jpeg(np.asarray(picture), 70))

    write_page(
        folder / PAGE,
        PAGE,
        slides=list(in_threads(contact, sorted(drawn, key=lambda one: one.slide not in flags))),
        flags=flags,
        failed=[outcome for outcome in outcomes if outcome.status == Status.FAILED],
        colours=ARTEFACT_COLOURS,
    )
