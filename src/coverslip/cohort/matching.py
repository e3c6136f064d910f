"""Matching a table's rows to slides."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from coverslip.cohort.cells import tidy
from coverslip.cohort.facts import Facts
from coverslip.cohort.labels import Labels
from coverslip.cohort.rows import LabelRow
from coverslip.errors import InputError
from coverslip.wording import listing


@dataclass(frozen=True)
class Matching:
    """Which row describes each slide, and what is left over on both sides."""

    rows: dict[str, LabelRow]
    """By slide name."""
    slides_without_row: list[str]
    rows_without_slide: list[LabelRow]


def match(labels: Labels, slides: Collection[str]) -> Matching:
    """Match by slide name or, where the table names no slides, by the patient id at its start."""
    key: Literal["slide", "patient"] = "slide" if labels.names_slides else "patient"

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
    used = set(keys.values())
    spare_slides = [slide for slide in slides if slide not in rows]
    spare_rows = [row for name, row in by_key.items() if name not in used]
    spare_rows += [row for row in labels.rows if row.patient and not getattr(row, key)]
    _refuse_lost_zeros(labels, spare_slides, spare_rows)
    if not rows:
        raise InputError(
            f"No row of {labels.path} matches a slide. Its rows name "
            f"{listing((getattr(row, key) for row in by_key.values()), 3) or 'nothing'}; the files "
            f"are {listing(slides, 3)}. Name the right column with --{key}-column."
        )
    return Matching(rows, spare_slides, spare_rows)


def _merged(rows: Sequence[LabelRow]) -> LabelRow:
    """Rows that agree, where one may fill another's gaps."""
    return replace(
        next((row for row in rows if row.label), rows[0]),
        patient=max(row.patient for row in rows),
        mpp=next((row.mpp for row in rows if row.mpp), None),
        facts=Facts.joined([row.facts for row in rows]),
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


def _refuse_lost_zeros(labels: Labels, slides: Sequence[str], rows: Sequence[LabelRow]) -> None:
    """A spreadsheet that is not told otherwise saves 007 as 7."""
    padded = {start[1]: name for name in slides if (start := re.match(r"0+(\d+)(?![^\W_])", name))}
    for row in rows:
        if (name := row.slide or row.patient) in padded:
            raise InputError(
                f"Row {row.number} of {labels.path} has '{name}', and a slide is called "
                f"'{padded[name]}'. A spreadsheet seems to have dropped leading zeros: format the "
                "column as text, and put them back."
            )
