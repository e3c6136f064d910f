"""A table's rows as slide, patient, label and resolution, and their contradictions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from coverslip.cohort.facts import Facts
from coverslip.cohort.frames import Frame
from coverslip.errors import InputError


@dataclass(frozen=True)
class LabelRow:
    """One row. Missing text is empty."""

    number: int
    slide: str
    patient: str
    label: str = ""
    mpp: float | None = None
    time: float | None = None
    lack: str = "has no label"
    """Why the label is empty, if it is."""
    facts: Facts = field(default_factory=Facts)


def refuse_contradictions(
    path: Path | Frame, rows: Sequence[LabelRow], key: str, *values: str
) -> None:
    """Rows that name the same slide or patient must agree in these fields."""
    for value in values:
        other_ways = ", choose rows with --where, or label slides with --per slide"
        advice = f"Correct one of them{other_ways if (key, value) == ('patient', 'label') else ''}."
        refuse_differences(path, rows, key, value, [getattr(row, value) for row in rows], advice)


def refuse_differences(
    path: Path | Frame,
    rows: Sequence[LabelRow],
    key: str,
    name: str,
    cells: Sequence[object],
    advice: str,
) -> None:
    """Rows that name the same slide or patient must have the same cell wherever both are filled."""
    first: dict[str, tuple[int, object]] = {}
    for row, cell in zip(rows, cells, strict=True):
        if (owner := getattr(row, key)) and cell not in {"", None}:
            number, earlier = first.setdefault(owner.casefold(), (row.number, cell))
            if earlier != cell:
                raise InputError(
                    f"Rows {number} and {row.number} of {path} give {key} '{owner}' the {name} "
                    f"'{earlier}' and the {name} '{cell}'. {advice}"
                )
