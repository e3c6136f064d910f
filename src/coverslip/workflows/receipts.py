"""Knowing at once that a command is already done, before any heavy library is imported."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from coverslip import __version__
from coverslip.errors import InputError
from coverslip.settings import Record, digest
from coverslip.slides.walking import files_under

_FILE = ".coverslip-receipt.json"
_NAMES_FILES = (
    *("inputs", "slides", "table", "labels", "slide_table"),
    *("annotations", "recipe", "encoder", "run"),
)


class _Stored(Record):
    request: str
    results: str
    folders: list[str]


class Receipt:
    """A command's arguments, and the size and times of every file that it read and wrote.

    Any difference leads to the long way, which compares contents.
    """

    def __init__(self, command: str, arguments: Mapping[str, object], out: Path) -> None:
        self._out, self._request = out, ""
        if not arguments.get("overwrite") and all(map(_is_plain, arguments.values())):
            given = {key: value for key, value in arguments.items() if key != "quiet"}
            # An encoder may be NAME:FOLDER.
            folder = str(arguments.get("encoder")).partition(":")[2] or None
            named = [folder, *map(arguments.get, _NAMES_FILES)]
            paths = [path for value in named for path in _paths(value)]
            self._request = digest(__version__, command, given, [_stamps(path) for path in paths])

    def finished(self) -> list[Path]:
        """The folders that the same command filled, if nothing has changed since."""
        with suppress(InputError, OSError):
            stored = _Stored.read(self._out / _FILE)
            if stored.request == self._request and stored.results == _stamps(self._out):
                return [self._out / name for name in stored.folders]
        return []

    def keep(self, folders: Sequence[Path]) -> None:
        """Note that these folders now hold all that was asked for."""
        names = [folder.relative_to(self._out).as_posix() for folder in folders]
        if self._request:
            stored = _Stored(request=self._request, results=_stamps(self._out), folders=names)
            stored.write(self._out / _FILE)


def _is_plain(value: object) -> bool:
    """Whether its text says all of it, which a DataFrame's does not."""
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | os.PathLike | None)


def _paths(value: object) -> Iterator[Path]:
    for one in value if isinstance(value, list | tuple) else [value]:
        if isinstance(one, str | os.PathLike):
            yield Path(one)


def _stamps(root: Path) -> str:
    stamps = []
    for path in files_under(root) if root.is_dir() else [root]:
        with suppress(OSError):
            facts = path.stat()
            stamps.append((str(path), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))
    return digest(sorted(stamps))
