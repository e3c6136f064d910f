"""Telling files apart: by their times, by a sample of their content, or by all of it."""

import hashlib
from pathlib import Path

_SAMPLES, _SAMPLE_BYTES = 16, 1 << 16


def fingerprint(path: Path) -> str:
    """Identify a file by its size and a megabyte spread over its content, whatever its name."""
    size = path.stat().st_size
    if not path.is_file():
        raise OSError("not a regular file")
    content = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        if size <= _SAMPLES * _SAMPLE_BYTES:
            content.update(file.read())
        else:
            for sample in range(_SAMPLES):
                file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
                content.update(file.read(_SAMPLE_BYTES))
    return content.hexdigest()[:32]


def checksum(path: Path) -> str:
    """Identify a file by all of its content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def stamp(path: Path) -> tuple[int, int]:
    """A file's size and time, which tell at once that it is as it was."""
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns
