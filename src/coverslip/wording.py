"""Names, counts, times and paths as they stand in a message."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def spoken(names: Sequence[str]) -> str:
    """Names within a sentence, such as "age, sex and stage"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 slide" or "1,200 slides"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def duration(seconds: float) -> str:
    """A time as h:mm:ss."""
    return str(timedelta(seconds=round(seconds)))


def as_argument(path: Path) -> str:
    """A path in a command that the user may copy."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
