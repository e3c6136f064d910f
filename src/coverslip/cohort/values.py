"""A column's cells, each spelt as the others that mean the same."""

from coverslip.cohort.cells import plain_label, usual_spellings
from coverslip.cohort.numbers import is_number, numbers, spelt
from coverslip.cohort.tables import Table

MOST_NUMBERED_CLASSES = 10


def names_in(table: Table, column: int | None) -> list[str]:
    """The cells as names, whatever their letter case."""
    labels = [plain_label(row.text(column)) for row in table.rows]
    spelling = usual_spellings(labels)
    return [spelling[label] for label in labels]


def holds_numbers(table: Table, column: int) -> bool:
    """A column of mostly numbers is read as numbers, so that a stray ">100" is pointed out."""
    distinct = {row.text(column) for row in table.rows} - {""}
    share = sum(map(is_number, distinct)) / max(1, len(distinct))
    whole = all(plain_label(cell).isdecimal() for cell in distinct)
    return (share > 0.5 and len(distinct) > MOST_NUMBERED_CLASSES) or (share == 1 and not whole)


def values_in(table: Table, column: int, *, as_numbers: bool = False) -> list[str]:
    """The cells as numbers where they are or must be, and else as names."""
    if as_numbers or holds_numbers(table, column):
        return ["" if value is None else spelt(value) for value in numbers(table, column)]
    return names_in(table, column)
