"""Matching a table's rows to slides."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from coverslip.cohort.cells import tidy
from coverslip.cohort.labels import LabelRow, Labels
from coverslip.errors import InputError, listing


@dataclass(frozen=True)
class Matching:
    """Which row describes each slide, and what is left over on both sides."""

    rows: dict[str, LabelRow]
    """By slide name."""
    slides_without_row: list[str]
    rows_without_slide: list[LabelRow]


def match(labels: Labels, slides: Collection[str]) -> Matching:
    """Match by slide name or, where the table names no slides, by the patient id at its start."""
    _refuse_contradictions(labels, "patient", "label")
    key: Literal["slide", "patient"] = "slide" if labels.names_slides else "patient"
    for value in ("patient", "label", "mpp"):
        _refuse_contradictions(labels, key, value)

    repeats: dict[str, list[LabelRow]] = defaultdict(list)
    for row in labels.rows:
        if name := getattr(row, key):
            repeats[name.casefold()].append(row)
    by_key = {name: _merged(rows) for name, rows in repeats.items()}

    keys = {
        slide: tidy(slide).casefold() if labels.names_slides else _patient_key(slide, by_key)
        for slide in slides
    }
    rows = {slide: by_key[name] for slide, name in keys.items() if name in by_key}
    if not rows:
        raise InputError(
            f"No row of {labels.path} matches a slide. Its rows name "
            f"{listing((getattr(row, key) for row in by_key.values()), 3) or 'nothing'}; the files "
            f"are {listing(slides, 3)}. Name the right column with --{key}-column."
        )
    used = set(keys.values())
    return Matching(
        rows,
        [slide for slide in slides if slide not in rows],
        [row for name, row in by_key.items() if name not in used],
    )


def _merged(rows: Sequence[LabelRow]) -> LabelRow:
    """Rows that agree, where one may fill another's gaps."""
    return LabelRow(
        rows[0].number,
        rows[0].slide,
        max(row.patient for row in rows),
        max(row.label for row in rows),
        next((row.mpp for row in rows if row.mpp), None),
    )


def _patient_key(slide: str, patients: Collection[str]) -> str:
    """The patient whose id starts the name and ends at a separator: P1_A is P1's, P10 is not."""
    name = tidy(slide).casefold()
    starts = [name[: gap.start()] for gap in re.finditer(r"[\W_]|$", name)]
    found = [start for start in starts if start in patients]
    if len(found) > 1:
        raise InputError(
            f"The slide '{slide}' could belong to patient '{found[0]}' or '{found[1]}'. Add a "
            "'slide' column to the table."
        )
    return found[0] if found else ""


def _refuse_contradictions(labels: Labels, key: str, value: str) -> None:
    first: dict[str, LabelRow] = {}
    for row in labels.rows:
        if getattr(row, key) and getattr(row, value):
            earlier = first.setdefault(getattr(row, key).casefold(), row)
            if getattr(earlier, value) != getattr(row, value):
                raise InputError(
                    f"Rows {earlier.number} and {row.number} of {labels.path} give {key} "
                    f"'{getattr(row, key)}' the {value} '{getattr(earlier, value)}' and "
                    f"the {value} '{getattr(row, value)}'. Correct one of them."
                )
