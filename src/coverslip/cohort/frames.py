"""A DataFrame in place of a table's file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from coverslip.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

GivenTable: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"


@dataclass(frozen=True)
class Frame:
    """A header and rows. They are numbered as in a saved file, where the header is row 1."""

    cells: list[list[object]]

    def __str__(self) -> str:
        """What messages call it."""
        return "the DataFrame"


def table_source(table: GivenTable) -> Path | Frame:
    """An index counts as a column if it has a name."""
    if isinstance(table, str | os.PathLike):
        return Path(table)
    import pandas as pd

    if not isinstance(table, pd.DataFrame):
        raise InputError(f"A table is a file's path or a DataFrame, not a {type(table).__name__}.")
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index(allow_duplicates=True)
    body = table.astype(object).where(table.notna(), "")
    return Frame([list(table.columns), *body.to_numpy().tolist()])
