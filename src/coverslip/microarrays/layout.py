"""A layout sheet, which says whose core is where."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import TypeAlias

from coverslip.cohort.cells import plain_label
from coverslip.cohort.columns import PATIENT_COLUMNS
from coverslip.cohort.tables import Row, Table, column_key, read_rows, read_table
from coverslip.errors import InputError

MOST_LINES = 200
_EMPTY = {"-", "x", "empty", "blank", "none", "空"}
_COLUMN = ("column", "col")

Layout: TypeAlias = dict[tuple[int, int], str]
"""The patient at each row and column, from 1."""


def read_layout(path: Path, *, encoding: str, sheet: str | None) -> Layout:
    """A picture of the array, or a list with the columns row, column and patient."""
    keys = set(map(column_key, ("row", *_COLUMN, *PATIENT_COLUMNS)))
    rows, _ = read_rows(path, keys, encoding=encoding, sheet=sheet)
    if any(
        {"row"} & (names := set(map(column_key, r.cells))) and names & set(_COLUMN) for r in rows
    ):
        cells = _listed(read_table(path, keys, encoding=encoding, sheet=sheet))
    else:
        cells = _drawn(path, [row for row in rows if not row.cells[0].startswith("sep=")] or rows)
    layout = {
        place: name for place, name in cells.items() if name and name.casefold() not in _EMPTY
    }
    if not layout or max(map(max, layout)) > MOST_LINES:
        raise InputError(
            f"{path} is not a layout of patients in up to {MOST_LINES} rows and columns."
        )
    return layout


def line_number(text: str) -> int | None:
    """A row's or a column's, as a number from 1 or a letter from A."""
    text = plain_label(text).casefold()
    if len(text) == 1 and text in ascii_lowercase:
        return ascii_lowercase.index(text) + 1
    return int(text) or None if text.isdecimal() else None


def place_in(table: Table, row: Row) -> tuple[int, int]:
    """From a table's columns `row` and `column`."""
    down, across = (line_number(row.text(table.find(*names))) for names in (["row"], _COLUMN))
    if not (down and across):
        raise InputError(
            f"Row {row.number} of {table.path} needs a row and a column, each a number from 1 or a "
            "letter."
        )
    return down, across


def _listed(table: Table) -> Layout:
    if (patient := table.find(*PATIENT_COLUMNS)) is None:
        raise InputError(f"{table.path} has no column 'patient'. It has: {table.column_names}.")
    layout: Layout = {}
    for row in table.rows:
        name = row.text(patient)
        if name and layout.setdefault(place_in(table, row), name).casefold() != name.casefold():
            raise InputError(f"Row {row.number} of {table.path} gives a place a second patient.")
    return layout


def _drawn(path: Path, rows: Sequence[Row]) -> Layout:
    """Headings count only as a pair, since patients can be numbered 1, 2, 3 as well."""
    for top, heading in enumerate(rows):
        # A lone cell is a footnote, unless it heads an empty row.
        body = [
            r for r in rows[top + 1 :] if len(set(r.cells) - {""}) > 1 or line_number(max(r.cells))
        ]
        left = min((_first_filled(row) for row in body), default=0)
        across = [line_number(cell) for cell in heading.cells[left + 1 :] if cell]
        down = [line_number(row.cells[left]) for row in body if row.cells[left]]
        if _counts_up(across) and _counts_up(down):
            return {
                (number, column): row.text(at)
                for row in body
                if (number := line_number(row.cells[left]))
                for at, cell in enumerate(heading.cells[: len(row.cells)])
                if at > left and (column := line_number(cell))
            }
    filled = [sum(map(bool, row.cells)) for row in rows]
    if filled[0] == 1 and max(filled) > 2 and " " in "".join(rows[0].cells):
        raise InputError(
            f"Row {rows[0].number} of {path} could be a title or a patient. Remove the title, or "
            "head the rows and columns with 1, 2, 3 or A, B, C."
        )
    left = min(map(_first_filled, rows))
    return {
        (row.number - rows[0].number + 1, at - left + 1): row.text(at)
        for row in rows
        for at in range(left, len(row.cells))
    }


def _first_filled(row: Row) -> int:
    return next(at for at, cell in enumerate(row.cells) if cell)


def _counts_up(numbers: Sequence[int | None]) -> bool:
    return len(numbers) > 1 and list(numbers) == list(range(1, len(numbers) + 1))
