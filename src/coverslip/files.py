"""Writing files so that they appear whole or not at all."""

import csv
import hashlib
import io
import os
import platform
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

OUTPUT_MARKER = ".coverslip.json"
"""Present in each folder of results, so that its pictures are never taken for slides."""

_HOST = hashlib.sha256(platform.node().encode()).hexdigest()[:8]
_FORMULA = re.compile(r"(?![+-][\d.]+$)[=+\-@\t\r].", re.DOTALL)


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Give a hidden path to fill, as a file or a folder, which then becomes `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{_HOST}-{os.getpid()}-{uuid.uuid4().hex[:12]}.partial")
    try:
        yield draft
        # A folder that another process finished first stands: it may be in use.
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
    except OSError as error:
        # A full disk names no file, and the user never sees the draft.
        if error.errno and error.filename in {None, str(draft)}:
            raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
        raise
    finally:
        _remove(draft)


def sweep(folder: Path) -> None:
    """Remove the drafts that killed processes of this computer left in a folder."""
    for draft in folder.glob(f".{_HOST}-*-*.partial"):
        import psutil

        if not psutil.pid_exists(int(draft.name.split("-")[1])):
            _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    """Write UTF-8 atomically."""
    with atomic(target) as draft:
        draft.write_bytes(text.encode())


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table that a spreadsheet opens rightly, with no cell run as a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_as_text(cell) for cell in row] for row in (header, *rows))
    text = buffer.getvalue()
    # Excel needs the byte-order mark to read anything beyond ASCII.
    write_text(target, text if text.isascii() else "\ufeff" + text)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def read_csv(path: Path) -> list[dict[str, str]]:
    """Undo `write_csv`, with every cell as text."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            {key: _as_written(cell) for key, cell in row.items()} for row in csv.DictReader(file)
        ]


def _as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
