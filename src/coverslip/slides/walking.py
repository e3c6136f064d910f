"""The files under a folder that could be inputs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from coverslip.files import OUTPUT_MARKER

Inputs: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir"}


def files_under(root: Path) -> Iterator[Path]:
    """At any depth, leaving out hidden ones and coverslip's results."""
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        if here.resolve() in visited:
            subfolders.clear()
            continue
        visited.add(here.resolve())
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not name.startswith(".")
            and name not in _SYSTEM_FOLDERS
            and not (here / name / OUTPUT_MARKER).exists()
        ]
        yield from (here / name for name in names if not name.startswith("."))
