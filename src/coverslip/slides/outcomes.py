"""What became of each input, as in slides.csv."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from coverslip.errors import SlideError
from coverslip.files import read_csv, write_csv
from coverslip.settings import Record


class Status(StrEnum):
    """What became of a slide."""

    USED = "used"
    UNMATCHED = "unmatched"
    LEFT_OUT = "left out"
    NO_TISSUE = "no tissue"
    FAILED = "failed"


class Outcome(Record):
    """A row of slides.csv."""

    slide: str
    status: Status
    reason: str = ""
    patient: str = ""
    tiles: int | None = None
    mpp: float | None = None
    file: str = ""

    def __str__(self) -> str:
        """A line for the user."""
        return f"{self.file}: {self.reason}"


UNREADABLE = (SlideError, OSError)
"""What reading one input may raise without stopping the others."""


def failure(name: str, path: Path, error: Exception) -> Outcome:
    """The outcome of an input that raised one of `UNREADABLE`."""
    reason = str(error)
    if isinstance(error, OSError):
        reason = f"It cannot be read ({error.strerror or error})."
    return Outcome(slide=name, status=Status.FAILED, reason=reason, file=str(path))


def write_outcomes(path: Path, outcomes: Sequence[Outcome]) -> None:
    """Write slides.csv."""
    rows = [list(outcome.model_dump().values()) for outcome in outcomes]
    write_csv(path, list(Outcome.model_fields), rows)


def read_outcomes(path: Path) -> list[Outcome]:
    """Undo `write_outcomes`."""
    filled = ({key: cell for key, cell in row.items() if cell} for row in read_csv(path))
    return [Outcome.from_user(row, str(path)) for row in filled]
