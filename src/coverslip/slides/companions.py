"""Slides that are several files: which files belong together."""

import configparser
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from coverslip.errors import SlideError
from coverslip.fingerprints import fingerprint
from coverslip.isolation import isolated
from coverslip.jobs import in_threads

_OF_HAMAMATSU = (".jpg", ".jpeg", ".ngr")


def companions(path: Path) -> list[Path]:
    """The files that hold the pixels of a slide whose own file is only an index."""
    suffix = path.suffix.lower()
    if suffix in {".mrxs", ".vsi"}:
        folder = path.with_name(path.stem if suffix == ".mrxs" else f"_{path.stem}_")
        return sorted(file for file in folder.rglob("[!.]*") if file.is_file())
    if suffix in {".vms", ".vmu"}:
        index = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error, UnicodeDecodeError):
            index.read(path, encoding="utf-8-sig")
        values = (value for section in index.values() for value in section.values())
        return sorted(
            {path.parent / name for name in values if name.lower().endswith(_OF_HAMAMATSU)}
        )
    return []


def slide_fingerprint(path: Path) -> str:
    """Identify a slide by its content, whatever its name."""
    own = fingerprint(path)
    if not (others := companions(path)):
        return own
    # A viewer rewrites MIRAX's small files of settings and notes.
    largest = sorted(others, key=lambda file: file.stat().st_size)[-1]
    return hashlib.sha256((own + fingerprint(largest)).encode()).hexdigest()[:32]


def dicom_series(files: Sequence[Path]) -> list[list[Path]]:
    """The files of each series, the largest first. A damaged file stands alone."""

    def identify(path: Path) -> tuple[object, int]:
        with suppress(SlideError, OSError):
            series = isolated(_series_of, path.absolute())
            return (path.parent, series or path), path.stat().st_size
        return path, 0

    found = sorted(zip(in_threads(identify, files), files, strict=True), key=lambda f: -f[0][1])
    groups = defaultdict(list)
    for (series, _), path in found:
        groups[series].append(path)
    return list(groups.values())


def _series_of(path: Path) -> str | None:
    from coverslip.slides.readers.dicom import series_of

    return series_of(path)
