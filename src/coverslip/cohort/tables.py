"""Reading a CSV, TSV or Excel table as people save them. Every cell stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import python_calamine
import webencodings

from coverslip.cohort.cells import is_missing, tidy
from coverslip.cohort.frames import Frame
from coverslip.errors import InputError, SlideError
from coverslip.isolation import isolated
from coverslip.wording import listing

MAX_BYTES, MAX_CELLS = 200_000_000, 50_000_000
_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SEPARATORS = ",\t;|"
_ROWS_SEARCHED_FOR_HEADER, _MOST_COLUMNS_LISTED = 100, 30


class Row(NamedTuple):
    """Cells, with the row's number as the user sees it."""

    number: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        """A cell, or empty text where the column or the value is missing."""
        return "" if column is None or is_missing(self.cells[column]) else self.cells[column]


def column_key(name: str) -> str:
    """A name in which `Slide ID`, `slide_id` and `SLIDE-ID` are the same."""
    return re.sub(r"[\s_.\-]", "", name).casefold()


@dataclass(frozen=True)
class Table:
    """A header, and rows of the same length."""

    path: Path | Frame
    header: list[str]
    rows: list[Row]
    separator: str = ""
    """Empty for a workbook."""

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        for name in names:
            alike = [i for i, own in enumerate(self.header) if column_key(own) == column_key(name)]
            found = [i for i in alike if self.header[i] == name] or alike
            if any(row.cells[i] != row.cells[found[0]] for i in found[1:] for row in self.rows):
                raise InputError(f"{self.path} has two columns called '{name}'. Rename one.")
            if found:
                return found[0]
        return None

    def require(self, name: str, option: str) -> int:
        """The position of a column that the user named with `option`."""
        if (position := self.find(name)) is not None:
            return position
        lack = f"{self.path} has no column '{name}'."
        if {"id", "filename", "md5"} <= set(map(column_key, self.header)):
            raise InputError(
                f"{lack} It is a GDC manifest, which lists files to download and holds no labels. "
                "Give a clinical table, or the output of `coverslip tmb`."
            )
        alike = [own for own in self.header if column_key(name) in column_key(own)]
        alike = list(dict.fromkeys(alike + get_close_matches(name, self.header)))
        names = (
            listing(alike)
            if alike and len(self.header) > _MOST_COLUMNS_LISTED
            else self.column_names
        )
        raise InputError(f"{lack} Give {option} one of: {names}.")

    @property
    def column_names(self) -> str:
        """For messages."""
        return listing(filter(None, self.header), _MOST_COLUMNS_LISTED)


def read_table(
    path: Path | Frame,
    expected: Collection[str],
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a table. The separator, sheet and header row are those that show most of `expected`."""
    keys = {column_key(name) for name in expected}
    rows, separator = read_rows(path, keys, encoding=encoding, sheet=sheet)
    header = max(rows[:_ROWS_SEARCHED_FOR_HEADER], key=lambda row: _header_score([row], keys))
    width = len(header.cells)
    body = [row for row in rows if row.number > header.number and row.cells != header.cells]
    for row in body:
        if any(row.cells[width:]) and not row.cells[0].startswith("#"):
            raise InputError(
                f"Row {row.number} of {path} has more cells than its header. Put text that "
                "contains the separator in quotes, or save the table as .xlsx."
            )
    if not body:
        raise InputError(f"{path} has no rows below its header.")
    padded = [Row(number, (cells + [""] * width)[:width]) for number, cells in body]
    return Table(path, header.cells, padded, separator)


def read_rows(
    path: Path | Frame, keys: set[str], *, encoding: str, sheet: str | None
) -> tuple[list[Row], str]:
    """The rows that are not empty, and any separator. `keys` are of names that it may hold."""
    if isinstance(path, Frame):
        rows, separator = list(_filled(path.cells)), ""
    elif not path.is_file():
        raise InputError(f"There is no table at {path}. Check the path.")
    elif path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a label table.")
    elif path.suffix.lower() in _WORKBOOK_SUFFIXES:
        try:
            rows, separator = isolated(_workbook_rows, path.absolute(), keys, sheet), ""
        except SlideError as error:
            raise InputError(f"{path} cannot be read as a workbook. {error}") from error
    else:
        rows, separator = _text_rows(path, keys, encoding)
    if not rows:
        raise InputError(f"{path} is empty.")
    return rows, separator


def _header_score(rows: Iterable[Row], keys: set[str]) -> tuple[int, int]:
    """How much the best of the first rows looks like the header: known names, then filled cells."""
    scores = [
        (len(keys & set(map(column_key, row.cells))), sum(map(bool, row.cells)))
        for row in islice(rows, _ROWS_SEARCHED_FOR_HEADER)
    ]
    return max(scores, default=(0, 0))


def _filled(grid: Iterable[Sequence[object]]) -> Iterator[Row]:
    rows = (Row(number, list(map(tidy, cells))) for number, cells in enumerate(grid, start=1))
    return (row for row in rows if any(row.cells))


def _text_rows(path: Path, keys: set[str], encoding: str) -> tuple[list[Row], str]:
    try:
        text, _ = webencodings.decode(path.read_bytes(), encoding, errors="strict")
    except (UnicodeDecodeError, LookupError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding} text. Name its encoding with --encoding (such as "
            "gbk or windows-1252), or save it as .xlsx."
        ) from error

    def rows(separator: str, *, strict: bool = False) -> Iterator[Row]:
        lines = io.StringIO(text, newline="")
        return _filled(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))

    try:
        separator = max(_SEPARATORS, key=lambda separator: _header_score(rows(separator), keys))
        return list(rows(separator, strict=True)), separator
    except csv.Error as error:
        raise InputError(
            f"{path} has a quotation mark out of place ({error}). Mend it, or save it as .xlsx."
        ) from error


def _workbook_rows(path: Path, keys: set[str], sheet: str | None) -> list[Row]:
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            names = [n for n in book.sheet_names if not sheet or n.casefold() == sheet.casefold()]
            if not names:
                known = listing(book.sheet_names)
                raise InputError(f"{path} has no sheet '{sheet}'. Its sheets are: {known}.")
            sheets = {name: list(_filled(_sheet_cells(book, name, path))) for name in names}
    except python_calamine.CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}).") from error
    known_names = {name: _header_score(rows, keys)[0] for name, rows in sheets.items() if rows}
    best = [name for name, count in known_names.items() if count == max(known_names.values())]
    if len(best) > 1:
        raise InputError(f"{path} has several likely sheets. Give --sheet one of: {listing(best)}.")
    return sheets[best[0]] if best else []


def _sheet_cells(
    book: python_calamine.CalamineWorkbook, name: str, path: Path
) -> Iterable[Sequence[object]]:
    """A cell that is merged down several rows, as a patient's over their slides, is in each."""
    merges_known = path.suffix.lower() != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges_known)
    last_row, last_column = sheet.end or (0, 0)
    if last_row * last_column > MAX_CELLS:
        raise InputError(
            f"The sheet '{name}' of {path} spans over {MAX_CELLS // 10**6} million cells. Delete "
            "what lies outside the table, or save it as CSV."
        )
    cells = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges_known else ():
        for row in cells[top + 1 : bottom + 1]:
            row[column : column + 1] = cells[top][column : column + 1]
    return cells
