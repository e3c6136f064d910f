"""Knowing at once that a command is already done, before any heavy library is imported."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from coverslip import __version__
from coverslip.errors import InputError
from coverslip.progress import Reporter
from coverslip.settings import Record, digest
from coverslip.slides.companions import companions
from coverslip.slides.walking import files_under
from coverslip.workflows.results import SlideResults

FINISHED = "This is already finished, and nothing has changed."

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

    def __init__(self, command: str, arguments: Mapping[str, Any]) -> None:
        self._out, self._quiet, self._request = Path(arguments["out"]), arguments["quiet"], ""
        if not arguments.get("overwrite") and all(map(_is_plain, arguments.values())):
            given = {key: value for key, value in arguments.items() if key != "quiet"}
            stamps = [_stamps(path) for path in _inputs(given)]
            self._request = digest(__version__, command, given, stamps)

    def finished(self) -> list[Path]:
        """The folders that the same command filled, if nothing has changed since."""
        with suppress(InputError, OSError):
            stored = _Stored.read(self._out / _FILE)
            if stored.request == self._request and stored.results == _stamps(self._out):
                Reporter(quiet=self._quiet).say(FINISHED)
                return [self._out / name for name in stored.folders]
        return []

    def keep(self, results: SlideResults, folders: Sequence[Path]) -> None:
        """Note that these folders hold all that was asked for, unless a slide failed."""
        names = [folder.relative_to(self._out).as_posix() for folder in folders]
        if self._request and not results.failed:
            stored = _Stored(request=self._request, results=_stamps(self._out), folders=names)
            stored.write(self._out / _FILE)


def _is_plain(value: object) -> bool:
    """Whether its text says all of it, which a DataFrame's does not."""
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | os.PathLike | None)


def _inputs(given: Mapping[str, Any]) -> Iterator[Path]:
    """What the arguments name, and what those files name in turn."""
    if run := given.get("run"):
        yield Path(run).resolve().parent / "slides.csv"
    for named in (given, *_sections(given.get("recipe"))):
        # An encoder may be NAME:FOLDER.
        folder = str(named.get("encoder")).partition(":")[2] or None
        for value in (folder, *map(named.get, _NAMES_FILES)):
            for one in value if isinstance(value, list | tuple) else [value]:
                if isinstance(one, str | os.PathLike):
                    yield from (Path(one), *companions(Path(one)))


def _sections(recipe: str | Path | None) -> list[dict[str, Any]]:
    """A recipe that is not a readable file is a shipped one, or is refused later."""
    with suppress(OSError, ValueError):
        values = tomllib.loads(Path(recipe or "").read_text(encoding="utf-8-sig"))
        return [section for section in values.values() if isinstance(section, dict)]
    return []


def _stamps(root: Path) -> str:
    """Unlike the time of a file's content, that of its last change cannot be set back."""
    stamps = []
    for path in files_under(root) if root.is_dir() else [root]:
        with suppress(OSError):
            facts = path.stat()
            stamps.append((str(path), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))
    return digest(sorted(stamps))
