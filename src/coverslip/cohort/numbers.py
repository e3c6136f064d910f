"""A column of numbers, with a decimal point or a decimal comma."""

import re
import unicodedata
from math import isfinite

from coverslip.cohort.tables import Row, Table
from coverslip.errors import InputError


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '\u2019]\d{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?", re.IGNORECASE)


_EITHER = "could mark decimals or thousands. Take out any thousands marks, or save it as .xlsx"
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def number(text: str, decimal: str = ".") -> float | None:
    """The number that a text spells with this decimal mark, or None."""
    plain = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if not _PATTERNS[decimal].fullmatch(plain):
        return None
    value = float(re.sub(rf"[^\deE+\-{decimal}]", "", plain).replace(",", "."))
    return value if isfinite(value) else None


def is_number(text: str) -> bool:
    """With either decimal mark."""
    return any(number(text, decimal) is not None for decimal in _PATTERNS)


def numbers(table: Table, column: int) -> list[float | None]:
    """The column's values, with None for gaps. All of its cells decide the decimal mark."""
    rows = table.rows
    filled = [row for row in rows if row.text(column)]

    def refuse(row: Row, cause: str) -> InputError:
        where = f"Row {row.number} of {table.path} has {table.header[column]} '{row.cells[column]}'"
        return InputError(f"{where}, {cause}.")

    readings = {mark: [number(row.text(column), mark) for row in rows] for mark in _PATTERNS}
    if stray := [row for row in filled if not is_number(row.text(column))]:
        raise refuse(stray[0], "which is not a number. Correct it, or empty the cell")
    fitting = [
        mark for mark, read in readings.items() if read.count(None) == len(rows) - len(filled)
    ]
    with_comma = [row for row in filled if "," in row.text(column)]
    if not fitting:
        raise refuse(with_comma[0], "and other rows have a decimal point. Use one decimal mark")
    if len(fitting) > 1 and with_comma:
        raise refuse(with_comma[0], f"whose comma {_EITHER}")
    with_point = [row for row in filled if "." in row.text(column)]
    if len(fitting) > 1 and with_point and _may_have_decimal_commas(table):
        raise refuse(with_point[0], f"whose point {_EITHER}")
    return readings[fitting[0]]


def _may_have_decimal_commas(table: Table) -> bool:
    """Spreadsheets separate by semicolons where the comma is the decimal mark."""
    cells = (cell for row in table.rows for cell in row.cells if table.separator and "," in cell)
    return table.separator == ";" or any(number(cell, ",") and not number(cell) for cell in cells)


def spelt(value: float) -> str:
    """A number as its shortest text, so that 7.50 and 7,5 become one label."""
    return repr(value + 0.0).removesuffix(".0")
