"""A table's rows as slide, patient, label and resolution, and their contradictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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


def refuse_contradictions(path: Path, rows: Sequence[LabelRow], key: str, *values: str) -> None:
    """Rows that name the same slide or patient must agree wherever both are filled."""
    for value in values:
        first: dict[str, LabelRow] = {}
        for row in rows:
            if not getattr(row, key) or getattr(row, value) in {"", None}:
                continue
            earlier = first.setdefault(getattr(row, key).casefold(), row)
            if getattr(earlier, value) != getattr(row, value):
                other_ways = ", choose rows with --where, or label slides with --per slide"
                raise InputError(
                    f"Rows {earlier.number} and {row.number} of {path} give {key} "
                    f"'{getattr(row, key)}' the {value} '{getattr(earlier, value)}' and "
                    f"the {value} '{getattr(row, value)}'. Correct one of them"
                    f"{other_ways if (key, value) == ('patient', 'label') else ''}."
                )
